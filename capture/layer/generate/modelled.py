"""What the layer does with each part of Vulkan.

A device command of a modelled version or extension is recorded, unless it is listed as harmless or
unsupported; the layer does not link without its hook. Every other device command that does more
than ask or destroy is reported as unsupported. Every other device extension is hidden, unless
parts.py finds that it can't affect a trace. Commands are named without KHR or EXT.
"""

# Besides these, all that Vulkan 1.4 took in is modelled, except for HIDDEN_PROMOTED.
EXTENSIONS = """
    KHR_swapchain KHR_swapchain_mutable_format KHR_incremental_present KHR_push_descriptor
    KHR_external_memory_fd KHR_shader_clock KHR_portability_subset KHR_global_priority
    KHR_workgroup_memory_explicit_layout KHR_shader_subgroup_uniform_control_flow
    KHR_fragment_shader_barycentric KHR_pipeline_executable_properties EXT_debug_utils
    EXT_debug_marker EXT_validation_cache EXT_hdr_metadata EXT_pci_bus_info EXT_physical_device_drm
    EXT_memory_budget EXT_memory_priority EXT_global_priority EXT_global_priority_query
    EXT_calibrated_timestamps EXT_external_memory_host EXT_queue_family_foreign
    EXT_attachment_feedback_loop_layout EXT_color_write_enable EXT_custom_border_color
    EXT_depth_clip_control EXT_depth_clip_enable EXT_depth_range_unrestricted
    EXT_extended_dynamic_state3 EXT_image_2d_view_of_3d EXT_index_type_uint8 EXT_line_rasterization
    EXT_load_store_op_none EXT_multi_draw EXT_non_seamless_cube_map EXT_post_depth_coverage
    EXT_primitive_topology_list_restart EXT_provoking_vertex EXT_robustness2 EXT_shader_atomic_float
    EXT_shader_atomic_float2 EXT_shader_image_atomic_int64 EXT_shader_stencil_export
    EXT_shader_subgroup_ballot EXT_shader_subgroup_vote EXT_vertex_attribute_divisor
    EXT_vertex_input_dynamic_state EXT_mesh_shader KHR_acceleration_structure
    KHR_deferred_host_operations KHR_pipeline_library KHR_ray_query KHR_ray_tracing_pipeline
    KHR_ray_tracing_maintenance1 EXT_transform_feedback EXT_primitives_generated_query
    EXT_conditional_rendering EXT_graphics_pipeline_library EXT_pipeline_robustness
    EXT_border_color_swizzle EXT_pageable_device_local_memory EXT_swapchain_maintenance1
    KHR_present_id KHR_present_wait
    KHR_external_semaphore_fd EXT_descriptor_buffer EXT_mutable_descriptor_type
    VALVE_mutable_descriptor_type KHR_fragment_shading_rate
""".split()

# Their hooks are compiled only with the headers of Vulkan 1.4.
EXTENSIONS_WITH_1_4 = """
    KHR_maintenance7 KHR_maintenance8 KHR_maintenance9 KHR_unified_image_layouts
    KHR_swapchain_maintenance1 KHR_present_id2 KHR_present_wait2 KHR_calibrated_timestamps
    EXT_attachment_feedback_loop_dynamic_state EXT_frame_boundary EXT_nested_command_buffer
    EXT_shader_object
""".split()

HIDDEN_PROMOTED = ["EXT_ycbcr_2plane_444_formats"]

# vk.xml shows no trace of what these change: the order of shaders' accesses, what they touch, or
# the meaning of a value.
ACT_UNSEEN = """
    AMD_mixed_attachment_samples AMD_negative_viewport_height ARM_tensor_controls
    EXT_fragment_shader_interlock EXT_shader_tile_image KHR_shader_untyped_pointers
    NV_dedicated_allocation_image_aliasing NV_glsl_shader
    NV_raw_access_chains NV_ray_tracing_invocation_reorder EXT_ray_tracing_invocation_reorder
    NV_command_buffer_inheritance NVX_image_view_handle VALVE_descriptor_set_host_mapping
""".split()

# Prefixes of feature names, in structures that are otherwise modelled.
HIDDEN_FEATURES = """
    sparse shaderResourceResidency protectedMemory meshShaderQueries
    primitiveFragmentShadingRateMeshShader accelerationStructureHostCommands
    accelerationStructureIndirectBuild rayTracingPipelineTraceRaysIndirect2
    descriptorBufferCaptureReplay descriptorBufferImageLayoutIgnored
    extendedDynamicState3Conservative extendedDynamicState3ExtraPrimitive
    extendedDynamicState3SampleLocations extendedDynamicState3ColorBlendAdvanced
    extendedDynamicState3Viewport extendedDynamicState3Coverage extendedDynamicState3Representative
    extendedDynamicState3ShadingRate
""".split()

# These neither record nor order work, and the layer stays out of their way.
HARMLESS = """
    GetDeviceMemoryCommitment GetBufferMemoryRequirements GetBufferMemoryRequirements2
    GetImageMemoryRequirements GetImageMemoryRequirements2 GetImageSparseMemoryRequirements
    GetImageSparseMemoryRequirements2 GetDeviceBufferMemoryRequirements
    GetDeviceImageMemoryRequirements GetDeviceImageSparseMemoryRequirements
    GetImageSubresourceLayout GetRenderAreaGranularity GetDescriptorSetLayoutSupport CreateFence
    TrimCommandPool CreateCommandPool CreateDescriptorPool CreatePipelineCache DestroyPipelineCache
    GetPipelineCacheData MergePipelineCaches EndCommandBuffer CmdSetDeviceMask
    GetDeviceGroupPeerMemoryFeatures GetDeviceGroupPresentCapabilities
    GetDeviceGroupSurfacePresentModes CreatePrivateDataSlot DestroyPrivateDataSlot SetPrivateData
    GetPrivateData GetMemoryFd GetMemoryFdProperties GetMemoryHostPointerProperties
    GetCalibratedTimestamps SetHdrMetadata SetDebugUtilsObjectTag DebugMarkerSetObjectTag
    QueueEndDebugUtilsLabel CreateValidationCache DestroyValidationCache MergeValidationCaches
    GetValidationCacheData GetPipelineExecutableProperties GetPipelineExecutableStatistics
    GetPipelineExecutableInternalRepresentations GetBufferDeviceAddress
    GetBufferOpaqueCaptureAddress GetDeviceMemoryOpaqueCaptureAddress
    GetAccelerationStructureBuildSizes GetDeviceAccelerationStructureCompatibility
    GetRayTracingShaderGroupHandles GetRayTracingCaptureReplayShaderGroupHandles
    GetRayTracingShaderGroupStackSize CmdSetRayTracingPipelineStackSize CreateDeferredOperation
    DestroyDeferredOperation DeferredOperationJoin GetDeferredOperationMaxConcurrency
    GetDeferredOperationResult GetDeviceImageSubresourceLayout GetImageSubresourceLayout2
    GetRenderingAreaGranularity GetShaderBinaryData SetDeviceMemoryPriority ReleaseSwapchainImages
    CmdSetAttachmentFeedbackLoopEnable
""".split()

# Each needs a hidden feature, or stores an acceleration structure in one driver's own form.
UNSUPPORTED = """
    QueueBindSparse BuildAccelerationStructures CopyAccelerationStructure
    CopyAccelerationStructureToMemory CopyMemoryToAccelerationStructure
    WriteAccelerationStructuresProperties CmdBuildAccelerationStructuresIndirect
    CmdCopyAccelerationStructureToMemory CmdCopyMemoryToAccelerationStructure CmdTraceRaysIndirect2
    CmdSetDepthClampRange
    CmdSetConservativeRasterizationMode CmdSetExtraPrimitiveOverestimationSize
    CmdSetSampleLocationsEnable CmdSetColorBlendAdvanced CmdSetViewportWScalingEnableNV
    CmdSetViewportSwizzleNV CmdSetCoverageToColorEnableNV CmdSetCoverageToColorLocationNV
    CmdSetCoverageModulationModeNV CmdSetCoverageModulationTableEnableNV
    CmdSetCoverageModulationTableNV CmdSetShadingRateImageEnableNV
    CmdSetRepresentativeFragmentTestEnableNV CmdSetCoverageReductionModeNV CmdWriteBufferMarker2AMD
    GetQueueCheckpointData2NV
""".split()

# Prefixes of the commands that are recorded before the driver sees them: it may crash in them, let
# other threads go on, or hand a freed handle out again. The rest are recorded after they succeed.
BEFORE = """
    Cmd Destroy Free Reset SignalSemaphore SetEvent FlushMapped Update
    GetAccelerationStructureDeviceAddress
""".split()

# These hooks call the driver themselves.
REPLACED = """
    GetDeviceProcAddr DestroyDevice MapMemory UnmapMemory FreeMemory CreateSwapchain QueuePresent
    QueueSubmit QueueSubmit2 CreateRayTracingPipelines CreateBuffer CreateImage MapMemory2
    UnmapMemory2
""".split()

# They only ask, by their names, but let something outside the program wait for its work.
SHARE_WORK = "GetSemaphoreFd GetFenceFd".split()

# The commands that ask, and have a hook: their answers are objects, or tell that work has finished.
TELL_OF_WORK = """
    GetDeviceQueue GetDeviceQueue2 GetSwapchainImages GetAccelerationStructureDeviceAddress
    GetFenceStatus GetEventStatus GetQueryPoolResults GetSemaphoreCounterValue GetSemaphoreFd
    GetDescriptor
""".split()
