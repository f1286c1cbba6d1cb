add_subdirectory(recorder)
add_subdirectory(layer)
