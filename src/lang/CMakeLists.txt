hullspeed_part(lang hullspeed_base hullspeed_data Boost::boost)

# The prelude is compiled in as a string literal.
function(embed_prelude source output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} prelude)
  file(CONFIGURE OUTPUT ${output} CONTENT "R\"prelude(@prelude@)prelude\"\n" @ONLY)
endfunction()
embed_prelude(strategy/prelude.strategy prelude.inc)
embed_prelude(pine/prelude.pine pine_prelude.inc)
target_include_directories(hullspeed_lang PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
