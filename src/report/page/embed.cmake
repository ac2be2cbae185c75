# Joins the report's page, style and scripts into one string constant, in the generated header report/page_text.h.
set(page_folder ${CMAKE_CURRENT_LIST_DIR})
set(page_scripts elements packed tables axes account tear_sheet excursions candles trade_list heatmap page)
list(TRANSFORM page_scripts REPLACE ".+" "scripts/\\0.js")
foreach(name page.html page.css ${page_scripts})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_folder}/${name})
endforeach()

set(page_script "")
foreach(name ${page_scripts})
  file(READ ${page_folder}/${name} text)
  string(APPEND page_script "${text}\n")
endforeach()
file(READ ${page_folder}/page.css page_style)
file(READ ${page_folder}/page.html page)
string(CONFIGURE "${page}" page @ONLY)

file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/generated/report/page_text.h @ONLY CONTENT [[
#pragma once

namespace hullspeed::report {
inline constexpr char page_text[] = R"page(@page@)page";
}
]])
target_include_directories(hullspeed_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
