set(vulkan_sources
  vulkan/address_shaders.cpp
  vulkan/address_table.cpp
  vulkan/barriers.cpp
  vulkan/descriptors.cpp
  vulkan/device.cpp
  vulkan/device_state.cpp
  vulkan/encoder.cpp
  vulkan/encoder_rays.cpp
  vulkan/encoder_sync.cpp
  vulkan/encoder_transfer.cpp
  vulkan/features.cpp
  vulkan/graphics_state.cpp
  vulkan/instance.cpp
  vulkan/memory.cpp
  vulkan/passes.cpp
  vulkan/pipelines.cpp
  vulkan/queues.cpp
  vulkan/resources.cpp
  vulkan/semaphores.cpp
  vulkan/structures.cpp
  vulkan/timer.cpp
  vulkan/transfers.cpp
  vulkan/vulkan_backend.cpp
)
# The library that takes these sources is made after this file is read.
cmake_language(DEFER CALL barrier_add_shaders barrier_backends vulkan/relocate.comp)
