# What `cmake --install` puts in place, and the .deb or .zip that `cpack` makes of it. The folders are
# fixed: the tool finds its layer from its own place, so an installation can be moved.
include(CMakePackageConfigHelpers)

set(cmake_folder lib/cmake/barrier-tool)
set(formats ${BARRIER_GENERATED}/format)

set_target_properties(barrier-tool PROPERTIES EXPORT_NAME tool)
install(TARGETS barrier-tool EXPORT tool-targets DESTINATION bin)
install(TARGETS barrier_layer DESTINATION lib)
install(TARGETS barrier_d3d12_capture DESTINATION lib/barrier-tool)
install(TARGETS barrier_c EXPORT tool-targets RUNTIME DESTINATION bin LIBRARY DESTINATION lib
  ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/capture/c/barrier.h DESTINATION include/barrier)
install(FILES ${PROJECT_SOURCE_DIR}/capture/c/Barrier.cs DESTINATION share/barrier-tool)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/vulkan DESTINATION share)
install(FILES ${PROJECT_SOURCE_DIR}/format/trace.fbs ${formats}/vulkan_enums.fbs
  DESTINATION share/barrier-tool)

# The d3d12 backend's vkd3d is another project's, so the .deb has only what fetches it.
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/barrier-tool DESTINATION libexec
  USE_SOURCE_PERMISSIONS OPTIONAL COMPONENT fetched)

# Only the Recorder is public. The others are what it is built on.
foreach(library IN ITEMS recorder sync format platform)
  set_target_properties(barrier_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS barrier_${library} EXPORT library-targets DESTINATION lib
    INCLUDES DESTINATION include/barrier)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/capture/recorder DESTINATION include/barrier/capture
  FILES_MATCHING PATTERN *.h PATTERN internal EXCLUDE)
install(FILES
  ${PROJECT_SOURCE_DIR}/format/enums.h
  ${PROJECT_SOURCE_DIR}/format/error.h
  ${PROJECT_SOURCE_DIR}/format/trace.h
  ${formats}/trace_enums.h
  ${formats}/trace_types.h
  DESTINATION include/barrier/format)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/format/macros DESTINATION include/barrier/format)

install(EXPORT tool-targets NAMESPACE barrier:: DESTINATION ${cmake_folder})
install(EXPORT library-targets NAMESPACE barrier:: DESTINATION ${cmake_folder})
write_basic_package_version_file(barrier-tool-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES barrier-tool-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/barrier-tool-config-version.cmake
  ../functions.cmake ../list_cases.cmake DESTINATION ${cmake_folder})
foreach(name IN ITEMS barrier barrier-recorder)
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION lib/pkgconfig)
endforeach()

install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/barrier-tool)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/barrier-tool RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/barrier-tool)

if(WIN32)
  # The libraries are linked in, so their licences go along.
  find_path(LICENCES vkd3d.txt PATH_SUFFIXES share/licences)
  if(LICENCES)
    install(DIRECTORY ${LICENCES} DESTINATION share/doc/barrier-tool)
  endif()
  set(CPACK_GENERATOR ZIP)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
  return()
endif()

foreach(script IN ITEMS from-debian older_glibc.py)
  install(PROGRAMS ${PROJECT_SOURCE_DIR}/setup/${script} DESTINATION share/barrier-tool)
endforeach()
install(PROGRAMS ${PROJECT_SOURCE_DIR}/setup/hlsl-compiler DESTINATION share/barrier-tool
  RENAME fetch-hlsl-compiler)

set(man_page ${CMAKE_CURRENT_BINARY_DIR}/barrier-tool.1)
add_custom_command(OUTPUT ${man_page}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/manual.py $<TARGET_FILE:barrier-tool>
    ${man_page}
  DEPENDS manual.py barrier-tool VERBATIM)
add_custom_target(barrier_man_page ALL DEPENDS ${man_page})
install(FILES ${man_page} DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME barrier-tool)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} Unspecified /)
set(CPACK_PACKAGE_CONTACT "The barrier-tool authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Record, replay, check and rewrite GPU barriers")
set(CPACK_PACKAGE_DESCRIPTION
  "The command line, the capture layers, and the libraries that record traces.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is loaded at run time, and what a program needs to link the static library.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS libvulkan1
  directx-headers-dev libflatbuffers-dev libfmt-dev libxxhash-dev
  libzstd-dev pkgconf spirv-tools)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd"
  glslang-tools python3 vulkan-validationlayers)
include(CPack)
