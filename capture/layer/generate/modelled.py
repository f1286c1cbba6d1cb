"""What the layer does with each part of Vulkan.

A device command of Vulkan 1.3 or of an extension named here is recorded, unless it is listed as
harmless or unsupported; the layer does not link without its hook. Every other device command is
reported as unsupported, and every other device extension is hidden.
"""

# Besides these, all that Vulkan 1.3 took in is modelled, except for HIDDEN_PROMOTED.
EXTENSIONS = """
    KHR_swapchain KHR_swapchain_mutable_format KHR_incremental_present KHR_push_descriptor
    KHR_external_memory_fd KHR_shader_clock KHR_portability_subset KHR_global_priority
    KHR_workgroup_memory_explicit_layout KHR_shader_subgroup_uniform_control_flow
    KHR_fragment_shader_barycentric KHR_pipeline_executable_properties
    EXT_debug_utils EXT_debug_marker EXT_validation_cache EXT_hdr_metadata EXT_pci_bus_info
    EXT_physical_device_drm EXT_memory_budget EXT_memory_priority EXT_global_priority
    EXT_global_priority_query EXT_calibrated_timestamps EXT_external_memory_host
    EXT_queue_family_foreign EXT_attachment_feedback_loop_layout EXT_color_write_enable
    EXT_custom_border_color EXT_depth_clip_control EXT_depth_clip_enable
    EXT_depth_range_unrestricted EXT_extended_dynamic_state3 EXT_image_2d_view_of_3d
    EXT_index_type_uint8 EXT_line_rasterization EXT_load_store_op_none EXT_multi_draw
    EXT_non_seamless_cube_map EXT_post_depth_coverage EXT_primitive_topology_list_restart
    EXT_provoking_vertex EXT_robustness2 EXT_shader_atomic_float EXT_shader_atomic_float2
    EXT_shader_image_atomic_int64 EXT_shader_stencil_export EXT_shader_subgroup_ballot
    EXT_shader_subgroup_vote EXT_vertex_attribute_divisor EXT_vertex_input_dynamic_state
    EXT_mesh_shader KHR_acceleration_structure KHR_deferred_host_operations KHR_pipeline_library
    KHR_ray_query KHR_ray_tracing_pipeline KHR_ray_tracing_maintenance1
    GOOGLE_decorate_string GOOGLE_hlsl_functionality1 GOOGLE_user_type
""".split()

HIDDEN_PROMOTED = "KHR_sampler_ycbcr_conversion EXT_ycbcr_2plane_444_formats".split()

# Prefixes of feature names, in structures that are otherwise modelled.
HIDDEN_FEATURES = """
    sparse shaderResourceResidency protectedMemory samplerYcbcrConversion meshShaderQueries
    primitiveFragmentShadingRateMeshShader accelerationStructureHostCommands
    accelerationStructureIndirectBuild rayTracingPipelineTraceRaysIndirect2
    extendedDynamicState3RasterizationStream extendedDynamicState3Conservative
    extendedDynamicState3ExtraPrimitive extendedDynamicState3SampleLocations
    extendedDynamicState3ColorBlendAdvanced extendedDynamicState3Viewport
    extendedDynamicState3Coverage extendedDynamicState3Representative
    extendedDynamicState3ShadingRate
""".split()

# These neither record nor order work, and the layer stays out of their way.
HARMLESS = """
    GetDeviceMemoryCommitment InvalidateMappedMemoryRanges GetBufferMemoryRequirements
    GetBufferMemoryRequirements2 GetImageMemoryRequirements GetImageMemoryRequirements2
    GetImageSparseMemoryRequirements GetImageSparseMemoryRequirements2
    GetDeviceBufferMemoryRequirements GetDeviceImageMemoryRequirements
    GetDeviceImageSparseMemoryRequirements GetImageSubresourceLayout GetRenderAreaGranularity
    GetDescriptorSetLayoutSupport CreateFence TrimCommandPool CreateCommandPool
    CreateDescriptorPool CreatePipelineCache DestroyPipelineCache GetPipelineCacheData
    MergePipelineCaches EndCommandBuffer CmdSetDeviceMask GetDeviceGroupPeerMemoryFeatures
    GetDeviceGroupPresentCapabilitiesKHR GetDeviceGroupSurfacePresentModesKHR
    DestroySamplerYcbcrConversion CreatePrivateDataSlot DestroyPrivateDataSlot SetPrivateData
    GetPrivateData GetMemoryFdKHR GetMemoryFdPropertiesKHR GetMemoryHostPointerPropertiesEXT
    GetCalibratedTimestampsEXT SetHdrMetadataEXT SetDebugUtilsObjectTagEXT
    DebugMarkerSetObjectTagEXT QueueBeginDebugUtilsLabelEXT QueueEndDebugUtilsLabelEXT
    QueueInsertDebugUtilsLabelEXT CreateValidationCacheEXT DestroyValidationCacheEXT
    MergeValidationCachesEXT GetValidationCacheDataEXT GetPipelineExecutablePropertiesKHR
    GetPipelineExecutableStatisticsKHR GetPipelineExecutableInternalRepresentationsKHR
    GetBufferDeviceAddress GetBufferOpaqueCaptureAddress GetDeviceMemoryOpaqueCaptureAddress
    GetAccelerationStructureBuildSizesKHR GetDeviceAccelerationStructureCompatibilityKHR
    GetRayTracingShaderGroupHandlesKHR GetRayTracingCaptureReplayShaderGroupHandlesKHR
    GetRayTracingShaderGroupStackSizeKHR CmdSetRayTracingPipelineStackSizeKHR
    CreateDeferredOperationKHR DestroyDeferredOperationKHR DeferredOperationJoinKHR
    GetDeferredOperationMaxConcurrencyKHR GetDeferredOperationResultKHR
""".split()

# Each needs a hidden feature, or stores an acceleration structure in one driver's own form.
UNSUPPORTED = """
    QueueBindSparse CreateSamplerYcbcrConversion BuildAccelerationStructuresKHR
    CopyAccelerationStructureKHR CopyAccelerationStructureToMemoryKHR
    CopyMemoryToAccelerationStructureKHR WriteAccelerationStructuresPropertiesKHR
    CmdBuildAccelerationStructuresIndirectKHR CmdCopyAccelerationStructureToMemoryKHR
    CmdCopyMemoryToAccelerationStructureKHR CmdTraceRaysIndirect2KHR
    CmdSetRasterizationStreamEXT CmdSetConservativeRasterizationModeEXT
    CmdSetExtraPrimitiveOverestimationSizeEXT CmdSetSampleLocationsEnableEXT
    CmdSetColorBlendAdvancedEXT CmdSetViewportWScalingEnableNV CmdSetViewportSwizzleNV
    CmdSetCoverageToColorEnableNV CmdSetCoverageToColorLocationNV CmdSetCoverageModulationModeNV
    CmdSetCoverageModulationTableEnableNV CmdSetCoverageModulationTableNV
    CmdSetShadingRateImageEnableNV CmdSetRepresentativeFragmentTestEnableNV
    CmdSetCoverageReductionModeNV CmdWriteBufferMarker2AMD GetQueueCheckpointData2NV
""".split()

# Prefixes of the commands that are recorded before the driver sees them: it may crash in them, let
# other threads go on, or hand a freed handle out again. The rest are recorded after they succeed.
BEFORE = """
    Cmd Destroy Free Reset SignalSemaphore SetEvent FlushMapped Update
    GetAccelerationStructureDeviceAddress
""".split()

# These hooks call the driver themselves.
REPLACED = """
    GetDeviceProcAddr DestroyDevice MapMemory UnmapMemory FreeMemory CreateSwapchainKHR
    QueuePresentKHR QueueSubmit QueueSubmit2 CreateRayTracingPipelinesKHR
""".split()
