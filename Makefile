# The binaries find each other by being in one folder.
BIN := $(CURDIR)/bin
LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
# Where `make test-hosts` installs the agent programs.
AGENTS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/corpus-test-agents
# Where `make test-cluster` installs PostgreSQL, if it is missing and Debian's cannot be had.
# Root's tests run the server as nobody, who cannot enter root's home.
POSTGRES ?= $(if $(filter 0,$(shell id -u)),/var/cache,$(or $(XDG_CACHE_HOME),$(HOME)/.cache))/corpus-test-postgres
WITH_POSTGRES = postgres=$$(.ci/postgres '$(POSTGRES)') && CORPUS_TEST_POSTGRES=$$postgres

export CGO_ENABLED := 0

.PHONY: build run test test-cluster test-hosts test-ui agents lint bench bench-cluster bench-hosts generate
.PHONY: test-race test-faults fuzz vulncheck dist

build:
	go build -o '$(BIN)/' ./cmd/... ./plugins/...

run: build
	@trap "'$(BIN)/corpus' down" EXIT; \
	'$(BIN)/corpus' apply --yes && \
	'$(BIN)/corpus' ask verifier 'Check the tree.' && \
	'$(BIN)/corpus' status

test:
	go test -count=1 -timeout 30m ./...

# The tests start their own servers, and keep every store in one.
test-cluster:
	$(WITH_POSTGRES) go test -count=1 -timeout 30m -run '$(RUN)' ./state ./reconciler ./e2e/cluster
	$(WITH_POSTGRES) go test -count=1 -timeout 30m -run 'TestScripts/$(RUN)' ./e2e

test-hosts: agents
	CORPUS_TEST_AGENTS='$(AGENTS)/bin' go test -count=1 -timeout 30m -run '$(RUN)' ./e2e/agents

# The tests have no network, so all that they build from is fetched first.
agents:
	e2e/agents/install '$(AGENTS)'
	go mod download

test-ui:
	CORPUS_TEST_UI=1 CORPUS_TEST_SHOTS='$(SHOTS)' go test -count=1 ./e2e/ui

# The binaries that the tests start are built with the detector too.
test-race: export CGO_ENABLED := 1
test-race: export CORPUS_TEST_RACE := 1
test-race:
	go test -race -count=1 -timeout 40m -run '$(RUN)' ./spec ./state ./reconciler ./internal/... ./plugins/...
	go test -race -count=1 -timeout 40m -run '$(RUN)' ./e2e ./e2e/faults

test-faults:
	CORPUS_TEST_KILLS=1000 go test -count=1 -timeout 60m -v -run TestKills ./e2e/faults

fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzzminimizetime 50x -fuzztime $(or $(FUZZTIME),30s) "./$${file%/*}" || exit; done

# It needs the network.
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@latest ./...

dist:
	scripts/dist $(or $(PLATFORMS),linux/amd64 linux/arm64 darwin/amd64 darwin/arm64)

lint:
	go vet ./...
	GOOS=darwin go vet ./...
	go run $(LINT) run ./...

bench:
	go test -run '^$$' -bench '^Benchmark$(RUN)' -benchtime 1x -timeout 60m ./bench

bench-hosts: agents
	CORPUS_TEST_AGENTS='$(AGENTS)/bin' go test -run '^$$' -bench 'AgentTurn/$(RUN)' -benchtime 1x -timeout 60m ./bench

bench-cluster:
	$(WITH_POSTGRES) go test -run '^$$' -bench 'Machines|SharedStore' -benchtime 1x -timeout 60m ./bench

generate:
	go generate ./...
