GOLANGCI_LINT_VERSION := v2.14.0
GOLANGCI_LINT := $(CURDIR)/bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

# The race detector needs a C compiler on Linux and Windows.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

# No test may read the logins of whoever runs it.
test test-newest interop soak: export MCPGEN_TOKEN_FILE = $(CURDIR)/bin/test-tokens.json

# The module needs only the Go of go.mod. It is tested and measured on this one too.
NEWEST_GO := go1.27.3

.PHONY: demo test test-newest lint golden interop soak bench dist

demo:
	go generate ./examples/browse
	go run ./examples/browse

test:
	$(if $(RACE),,@echo "No C compiler was found: testing without the race detector.")
	go test $(RACE) ./...

# Without the race detector, so that the memory tests which it would distort run too.
test-newest:
	GOTOOLCHAIN=$(NEWEST_GO) go test ./...

lint: $(GOLANGCI_LINT)
	go vet ./...
	GOOS=windows go vet ./...
	GOOS=darwin go vet ./...
	cd interop && go vet ./...
	$(GOLANGCI_LINT) run
	cd interop && $(GOLANGCI_LINT) run

$(GOLANGCI_LINT):
	GOBIN=$(dir $@) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

golden:
	go test ./golden -update

# The test cache cannot see the programs that these tests build and run.
interop:
	@command -v micromamba >/dev/null || echo "micromamba was not found: the tests against FastMCP, and nginx unless it is installed, are skipped."
	cd interop && go test -count=1 -timeout 60m ./...

soak:
	cd interop && go test -count=1 -timeout 60m -v ./soak -soak

bench:
	cd interop && GOTOOLCHAIN=$(NEWEST_GO) go run ./bench $(ARGS)

dist:
	go run ./internal/dist
