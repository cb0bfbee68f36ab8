package confine

import (
	"os"
	"path/filepath"
	"strings"
)

// Credentials returns the usual places of a user's secrets.
func Credentials(home string) []string {
	paths := under(home, `
		.ssh .gnupg .netrc .git-credentials .password-store .vault-token .pgpass .pg_service.conf .postgresql .npmrc .pypirc
		.aws .azure .kube .docker .oci .terraform.d .cargo/credentials .cargo/credentials.toml
		.claude .claude.json .codex .gemini .local/share/opencode .local/share/keyrings
		.bash_history .zsh_history .mozilla .thunderbird .var/app snap/firefox snap/chromium
		Library/Keychains Library/Cookies Library/Safari Library/Containers/com.apple.Safari
		.librewolf .waterfox .zen .local/share/epiphany .local/share/qutebrowser snap/brave snap/opera`)
	const apps = `gh glab-cli hub gcloud op rclone github-copilot git/credentials containers/auth.json
		google-chrome chromium microsoft-edge BraveSoftware vivaldi opera mozilla Google Firefox
		google-chrome-beta google-chrome-unstable Chromium Vivaldi Arc com.operasoftware.Opera librewolf zen`
	for _, config := range []string{filepath.Join(home, ".config"), filepath.Join(home, "Library", "Application Support"), os.Getenv("XDG_CONFIG_HOME")} {
		if filepath.IsAbs(config) {
			paths = append(paths, under(config, apps)...)
			paths = append(paths, filepath.Join(config, "Microsoft Edge"))
		}
	}
	return paths
}

// Caches returns the folders in which build tools keep what they can fetch or make
// again. It makes those that the commonest tools would, since a confined tool cannot.
func Caches(home string) []string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = filepath.Join(home, ".cache")
	}
	gopath := filepath.Join(home, "go")
	if list := filepath.SplitList(os.Getenv("GOPATH")); len(list) > 0 {
		gopath = list[0]
	}
	made := append(under(gopath, "pkg/mod pkg/sumdb"), filepath.Join(cache, "go-build"), filepath.Join(home, ".npm"))
	for _, variable := range []string{"GOCACHE", "GOMODCACHE"} {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			made = append(made, dir)
		}
	}
	for _, dir := range made {
		_ = os.MkdirAll(dir, 0o750) // The tool that needs it will say so.
	}
	made = append(made, under(cache, "golangci-lint staticcheck gopls goimports pip uv pypoetry yarn pnpm node node-gyp deno ccache sccache zig")...)
	return append(made, under(home, ".cargo/registry .cargo/git .m2/repository .gradle/caches .nuget/packages .bun/install/cache .local/share/pnpm/store")...)
}

func under(dir, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
