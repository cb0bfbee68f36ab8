package squad

import (
	"slices"
	"testing"
)

// Whatever a skill says below its front matter, a setting there is seen.
func FuzzSkillSettings(f *testing.F) {
	for _, text := range []string{"Do it.", "---\nname: x\n---\n", "---\ndescription: [\n---", "\ufeff--- \r\n? &a *a\r\n---"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		skillSettings(text)
		if settings := skillSettings("---\nallowed-tools: Bash\n---\n" + text); !slices.Contains(settings, "allowed-tools: Bash") {
			t.Errorf("with the body %q, the settings are %q", text, settings)
		}
	})
}
