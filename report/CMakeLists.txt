find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)

barrier_add_library(report)
barrier_add_folders(barrier_report)
target_link_libraries(barrier_report
  PUBLIC barrier::replay
  PRIVATE barrier::platform barrier::symbols nlohmann_json::nlohmann_json
    PkgConfig::xxhash pugixml::pugixml)
set_source_files_properties(findings/sarif.cpp PROPERTIES
  COMPILE_DEFINITIONS BARRIER_VERSION="${PROJECT_VERSION}")

# The page, with its style and scripts in it, as one string.
set(page_scripts elements differences trace_model layouts timeline_painter timeline search cards
  replays trace_page suite_page main)
list(TRANSFORM page_scripts REPLACE "(.+)" "html/assets/\\1.js")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/assets/page.html html/assets/page.css
  ${page_scripts})
set(page_script "")
foreach(file IN LISTS page_scripts)
  file(READ ${file} text)
  string(APPEND page_script "${text}")
endforeach()
file(READ html/assets/page.css page_style)
file(READ html/assets/page.html page)
# MSVC takes only short literals.
foreach(part IN ITEMS page_script page_style)
  string(REPLACE "\n" "\n)page\" R\"page(" ${part} "${${part}}")
endforeach()
file(CONFIGURE OUTPUT ${BARRIER_GENERATED}/report/page.inc CONTENT "R\"page(${page})page\"" @ONLY)
