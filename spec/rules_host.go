package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"

	"corpus/plugins/hostpb"
)

// Platform keys a plugin's checksum in [Host.Pins].
const Platform = runtime.GOOS + "/" + runtime.GOARCH

// resolveHosts pins each host's plugin and returns the descriptions, by host.
func (d *document) resolveHosts(find Plugins, problems *Diagnostics) map[string]*hostpb.Description {
	plugins := map[string]*hostpb.Description{}
	for name, host := range d.Hosts {
		if host.Plugin == "" {
			continue
		}
		plugin, err := find(host.Plugin)
		if err != nil {
			problems.add(Path{"hosts", name, "plugin"}, err.Error(), "")
			continue
		}
		plugin.Description = plugin.Description.For(host.Options)
		if plugin.Checksum != "" {
			host.Pins = map[string]string{Platform: plugin.Checksum}
		}
		host.meter(plugin.Description.GetCapabilities())
		host.Family = cmp.Or(host.Family, plugin.Description.GetFamily())
		checkLayer(Path{"hosts", name, "options"}, host.Options, plugin.Description, problems)
		d.Hosts[name], plugins[name] = host, plugin.Description
	}
	return plugins
}

// checkOptions checks what a seat and its group give the seat's host.
func (d *document) checkOptions(name string, plugin *hostpb.Description, problems *Diagnostics) {
	seat := d.Seats[name]
	at, shared := Path{"seats", name, "options"}, d.Groups[seat.Group].Options
	checkLayer(at, seat.Options, plugin, problems)
	checkLayer(Path{"groups", seat.Group, "options"}, shared, plugin, problems)
	for _, option := range plugin.GetOptions() {
		key := option.GetName()
		if plugin.Decides(key) && (seat.Options[key] != nil || shared[key] != nil) {
			problems.add(at, fmt.Sprintf("options.%s decides what host %q can do, so only the host may set it", key, seat.Host),
				"move it there, or declare another host")
		}
		given := seat.Options[key] != nil || shared[key] != nil || d.Hosts[seat.Host].Options[key] != nil
		if option.GetRequired() && !given && nearest(key, Names(seat.Options)) == "" {
			problems.add(at, fmt.Sprintf("host %q needs options.%s", seat.Host, key), "want "+option.GetHelp())
		}
	}
}

func checkLayer(at Path, options Options, plugin *hostpb.Description, problems *Diagnostics) {
	known := plugin.GetOptions()
	for key, value := range options {
		i := slices.IndexFunc(known, func(o *hostpb.Option) bool { return o.GetName() == key })
		if i < 0 {
			var names []string
			for _, option := range known {
				names = append(names, option.GetName())
			}
			problems.add(at.to(key), fmt.Sprintf("unknown option %q", key), Suggest(key, names))
		} else if remedy := misfit(known[i], value); remedy != "" {
			problems.add(at.to(key), fmt.Sprintf("options.%s cannot be %.*s", key, maxShown, value), remedy)
		}
	}
}

// misfit returns a remedy if value does not fit the option, and otherwise "".
func misfit(option *hostpb.Option, value json.RawMessage) string {
	var fits bool
	var want string
	switch option.GetType() {
	case hostpb.Option_STRING:
		var word string
		fits, want = json.Unmarshal(value, &word) == nil, "text"
		if choices := option.GetChoices(); len(choices) > 0 && !slices.Contains(choices, word) {
			return Suggest(word, choices)
		}
	case hostpb.Option_BOOL:
		fits, want = decodesAs[bool](value), "true or false"
	case hostpb.Option_NUMBER:
		fits, want = decodesAs[float64](value), "a number"
	case hostpb.Option_STRINGS:
		fits, want = decodesAs[[]string](value), "a list of strings"
	case hostpb.Option_STRING_MAP:
		fits, want = decodesAs[map[string]string](value), "a struct of strings"
	case hostpb.Option_OBJECT:
		fits, want = decodesAs[Options](value), "a struct"
	}
	empty := slices.Contains([]string{`""`, "[]", "{}"}, string(value))
	if fits && string(value) != "null" && (!empty || !option.GetRequired()) {
		return ""
	}
	return "want " + want + ": " + option.GetHelp()
}

func decodesAs[T any](value json.RawMessage) bool { return json.Unmarshal(value, new(T)) == nil }

// checkCapabilities refuses a seat, as declared, that needs what its host lacks.
func checkCapabilities(at Path, seat Seat, plugin *hostpb.Description, problems *Diagnostics) {
	can := plugin.GetCapabilities()
	for _, need := range []struct {
		field, ability string
		lacking        bool
	}{
		{"mcp", "attach MCP servers", len(seat.MCP) > 0 && !can.GetMcp()},
		{"effort", "set a model's effort", seat.Effort != "" && !can.GetEffort()},
		{"tools", "restrict a model's tools", seat.Tools != nil && can.GetModel() && !can.GetTools()},
	} {
		if need.lacking {
			problems.add(at.to(need.field), fmt.Sprintf("host %q cannot %s", seat.Host, need.ability),
				"remove "+need.field+" or choose another host")
		}
	}
}

// checkFamiliesKnown makes sure that reviewers and builders can be compared.
func (d *document) checkFamiliesKnown(plugins map[string]*hostpb.Description, problems *Diagnostics) {
	modelled := func(role Role) []string {
		return slices.DeleteFunc(d.WithRole(role), func(name string) bool {
			return !plugins[d.Seats[name].Host].GetCapabilities().GetModel()
		})
	}
	builders, reviewers := modelled(Builder), modelled(Reviewer)
	if len(builders) == 0 || len(reviewers) == 0 {
		return
	}
	for _, name := range slices.Concat(builders, reviewers) {
		if seat := d.Seats[name]; seat.Family == "" {
			problems.add(Path{"seats", name, "family"},
				fmt.Sprintf("host %q cannot tell the model's family, and a reviewer's must differ from every builder's", seat.Host),
				"set family on the seat or on the host")
		}
	}
}
