package hostpb

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"

	"google.golang.org/protobuf/proto"
)

// Fits reports whether the variant applies when its option has these items.
func (v *Variant) Fits(items []string) bool {
	return slices.ContainsFunc(items, func(item string) bool { return slices.Contains(v.GetWords(), path.Base(item)) })
}

// For returns the description of a host with the given options: the first variant that
// fits them is applied.
func (d *Description) For(options map[string]json.RawMessage) *Description {
	for _, v := range d.GetVariants() {
		var items []string
		if json.Unmarshal(options[v.GetOption()], &items) == nil && v.Fits(items) {
			varied := proto.CloneOf(d)
			varied.Capabilities, varied.Family = v.GetCapabilities(), cmp.Or(v.GetFamily(), d.GetFamily())
			return varied
		}
	}
	return d
}

// Decides reports whether an option chooses among the variants.
func (d *Description) Decides(option string) bool {
	return slices.ContainsFunc(d.GetVariants(), func(v *Variant) bool { return v.GetOption() == option })
}
