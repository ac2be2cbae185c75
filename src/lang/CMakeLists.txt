hullspeed_part(lang hullspeed_base hullspeed_data)

# The prelude is compiled in as a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS strategy/prelude.strategy)
file(READ strategy/prelude.strategy prelude)
file(CONFIGURE OUTPUT prelude.inc CONTENT "R\"prelude(@prelude@)prelude\"\n" @ONLY)
target_include_directories(hullspeed_lang PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
