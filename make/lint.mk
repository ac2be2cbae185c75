.PHONY: lint format

cpp_files = $(shell find include src tests bench fuzz python examples -name '*.cpp' -o -name '*.h')

# clang-tidy reads one file for each folder, which includes all of the folder's sources.
lint: test-tools venv
	clang-format-22 --dry-run -Werror $(cpp_files)
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	$(PYTHON) -m mypy
	@$(configure) -B $(BUILD)-lint -DCMAKE_UNITY_BUILD=ON -DHULLSPEED_WERROR=OFF -DHULLSPEED_TESTS=ON \
	  -DHULLSPEED_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(PYTHON)) >/dev/null
	run-clang-tidy-22 -p $(BUILD)-lint -quiet '^(?!.*nanobind)'
	clang-tidy-22 --quiet $(wildcard fuzz/*.cpp examples/cpp/*.cpp) -- -std=c++20 -Iinclude -Isrc

format: venv
	@scripts/setup.sh lint
	clang-format-22 -i $(cpp_files)
	$(PYTHON) -m ruff format
