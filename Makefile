# The binaries find each other by being in one folder.
BIN := $(CURDIR)/bin
LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

export CGO_ENABLED := 0

.PHONY: build run test lint bench generate

build:
	go build -o '$(BIN)/' ./cmd/... ./plugins/...

run: build
	@trap "'$(BIN)/corpus' down" EXIT; \
	'$(BIN)/corpus' apply --yes && \
	'$(BIN)/corpus' ask verifier 'Check the tree.' && \
	'$(BIN)/corpus' status

test:
	go test -count=1 ./...

lint:
	go vet ./...
	GOOS=darwin go vet ./...
	go run $(LINT) run ./...

bench:
	go test -run '^$$' -bench . -benchtime 1x -timeout 30m ./bench

generate:
	go generate ./...
