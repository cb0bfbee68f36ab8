package confirm

import (
	"bytes"
	"reflect"
	"testing"
	"time"
)

// No alteration of a file makes the key confirm anything else.
func FuzzParse(f *testing.F) {
	key := Key{Dir: f.TempDir()}
	public, err := key.Ensure()
	if err != nil {
		f.Fatal(err)
	}
	now := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)
	signed, err := Sign(f.Context(), key, "org", []string{"one", "two"}, now.Add(time.Hour))
	if err != nil {
		f.Fatal(err)
	}
	trust := Trust{Organisation: "org", Keys: []string{Line(public)}}
	f.Add(0, 0, "")
	f.Add(1, 0, `"actions": ["three"],`)
	f.Add(len(signed.File)-3, 0, `,"ACTIONS": ["three"]`)
	f.Fuzz(func(t *testing.T, at, cut int, with string) {
		at = min(max(at, 0), len(signed.File))
		file := bytes.Join([][]byte{signed.File[:at], []byte(with), signed.File[at+min(max(cut, 0), len(signed.File)-at):]}, nil)
		got, err := Parse(bytes.NewReader(file))
		if accepted := err == nil && trust.Check(got, now) == nil; accepted && !reflect.DeepEqual(got.bytes(), signed.bytes()) || !accepted && bytes.Equal(file, signed.File) {
			t.Errorf("accepted: %t, %v:\n%s", accepted, err, file)
		}
	})
}
