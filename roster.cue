// The organisation that looks after this repository. It needs no account.
package roster

org: name: "corpus"

hosts: local: plugin: "exec"

seats: [string]: host: "local"

seats: verifier: {
	role:      "verifier"
	residency: "on-wake"
	wake: paths: ["**/*.go", "go.mod"]
	duty:   "Check the formatting and the types whenever the source changes."
	reason: "A slip in either otherwise shows only in CI."
	options: command: ["sh", "-ec", """
		cd "$CORPUS_PROJECT"
		unformatted=$("$(go env GOROOT)/bin/gofmt" -l cmd internal plugins reconciler spec state)
		test -z "$unformatted" || { echo "Not formatted: $unformatted"; exit 1; }
		CGO_ENABLED=0 go build ./...
		echo "$(go list ./... | wc -l) packages are formatted and compile." | tee "$CORPUS_LOCKER/reports/check.txt"
		"""]
}

seats: watch: {
	role:   "watch"
	every:  "1w"
	duty:   "List the source files that have grown past 400 lines."
	reason: "Files outgrow their one job without anyone deciding that they should."
	options: command: ["sh", "-ec", """
		cd "$CORPUS_PROJECT"
		git ls-files '*.go' ':!*.pb.go' | xargs wc -l | awk '$1 > 400 && $2 != "total"' | tee "$CORPUS_LOCKER/reports/long-files.txt"
		"""]
}
