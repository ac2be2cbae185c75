# Holds the build to the results of the release. tests/compatibility/README.md describes it.
.PHONY: test-compatibility record-compatibility

compatibility_prefix = $(abspath $(BUILD))/compatibility

# $(call against_build,FOLDER,ARGUMENTS) runs Python on that build's command, package and installed library.
define against_build
rm -rf $(compatibility_prefix)
cmake --install $(1) --prefix $(compatibility_prefix) >/dev/null
HULLSPEED=$(1)/hullspeed PYTHONPATH=$(abspath $(1))/python HULLSPEED_PREFIX=$(compatibility_prefix) $(PYTHON) $(2)
endef

test:: test-compatibility
test-compatibility: python
	$(call against_build,$(BUILD),-m pytest -q tests/compatibility)

record-compatibility: venv
	@test -n "$(RELEASED)" || { echo "Name the release's build folder: RELEASED=../released/build" >&2; exit 2; }
	$(call against_build,$(RELEASED),tests/compatibility/recording.py)
