wavecheck_library(reports verify)

# A page is one self-contained file, so its style and script are built into the program.
foreach(asset style.css script.js)
  file(READ page/${asset} text)
  file(CONFIGURE OUTPUT ${asset}.inc CONTENT "R\"asset(@text@)asset\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${asset})
endforeach()

# So are the known causes, so that an installed wavecheck needs no files beside it.
file(GLOB causes CONFIGURE_DEPENDS findings/*/cause.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${causes})
set(entries "")
foreach(cause ${causes})
  file(READ ${cause} text)
  cmake_path(GET cause PARENT_PATH folder)
  cmake_path(GET folder FILENAME id)
  string(APPEND entries "{\"${id}\", R\"cause(${text})cause\"},\n")
endforeach()
file(CONFIGURE OUTPUT known_causes.inc CONTENT "@entries@" @ONLY)
target_include_directories(wavecheck_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
