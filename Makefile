# Needs only Go, a C compiler and Python. Everything else is installed under .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALLED := .venv/installed

# Position-independent tests share their compiled packages with the library, which halves a cold build.
export GOFLAGS := -trimpath -buildvcs=false -buildmode=pie

.PHONY: build demo test race lint crash-test fuzz bench packages windows-test clean

$(INSTALLED): pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

build: $(INSTALLED)
	$(BIN)/python build.py
	$(BIN)/python -m compileall -q python/rxdb

demo: build
	$(BIN)/rxdb sample demo/census --persons 100000
	$(BIN)/rxdb extract demo/census --output demo/dataset --overwrite
	$(BIN)/rxdb validate demo/dataset --level full
	$(BIN)/rxdb tabulate demo/dataset --entity PERSONA --by PROV,P02

test: build
	go test ./...
	$(BIN)/pytest

# The race detector does not work in position-independent programs.
race:
	GOFLAGS="-trimpath -buildvcs=false" go test -race -short ./...

$(BIN)/staticcheck:
	GOBIN=$(BIN) go install honnef.co/go/tools/cmd/staticcheck@v0.8.2

lint: $(INSTALLED) $(BIN)/staticcheck
	@unformatted=$$(gofmt -l go); test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go vet ./...
	$(BIN)/staticcheck ./...
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Runs the arm64 build under qemu, and compares its output with this machine's.
.PHONY: arm64-test
arm64-test: build
	.ci/arm64-test

crash-test:
	go test ./go/internal/extract -timeout 30m -points 40

FUZZ := engine/classic:Dic engine/classic:Dicx engine/classic:Pointers validate:Documents store/parquetio:DamagedFile
FUZZ_TIME ?= 60s

fuzz:
	for target in $(FUZZ); do \
		go test ./go/internal/$${target%:*} -run - -fuzz "Fuzz$${target#*:}\$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1x || exit; \
	done

bench: build
	$(BIN)/python benchmarks/run.py

# Builds the wheel and the sdist, and runs the main job from each in clean environments.
packages: $(INSTALLED)
	.ci/check-packages

# Builds the Windows wheel and runs the Python tests on it under Wine, which it sets up in RXDB_WINDOWS_WORK.
windows-test: build
	.ci/windows/test $(PYTEST_ARGS)

clean:
	rm -rf build dist demo python/rxdb/_lib
