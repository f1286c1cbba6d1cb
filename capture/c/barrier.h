/* barrier-tool's Recorder for C99, and for every language that can call C. docs/c-api.md is the
 * manual; the C++ headers in capture/recorder say more about each call.
 *
 * A structure starts with its size. Clear it, set struct_size, and fill in what you need: zero
 * means the default. Formats, usages, stages and other enums have Vulkan's values. Nothing that you
 * pass has to outlive the call. */
#ifndef BARRIER_BARRIER_H
#define BARRIER_BARRIER_H

/* NOLINTBEGIN(modernize-*) */
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(BARRIER_BUILDING_C_API)
#define BARRIER_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define BARRIER_API __attribute__((visibility("default")))
#else
#define BARRIER_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum barrier_status {
    BARRIER_OK = 0,
    /* The call can't be recorded, or the trace can't be written. Nothing has changed. */
    BARRIER_BAD_INPUT = 1,
    /* This machine lacks something. */
    BARRIER_UNAVAILABLE = 2,
    BARRIER_OUT_OF_MEMORY = 3
} barrier_status;

/* Why this thread's last call failed, with its site. Good until its next failure. */
BARRIER_API const char* barrier_last_error(void);

/* Where a call was made. A wrapper passes its own caller's on. */
typedef struct barrier_site {
    const char* file;
    const char* function;
    uint32_t line;
} barrier_site;

static inline barrier_site barrier_make_site(const char* file, const char* function,
                                             uint32_t line) {
    barrier_site site;
    site.file = file;
    site.function = function;
    site.line = line;
    return site;
}
#define BARRIER_HERE barrier_make_site(__FILE__, __func__, __LINE__)

typedef struct barrier_recorder barrier_recorder;
typedef struct barrier_commands barrier_commands;
typedef struct barrier_set barrier_set;

/* A buffer, an image, a sampler, a heap, a pipeline, a queue, a query pool or a timeline. 0 is
 * none. */
typedef uint32_t barrier_id;

/* A size of 0 means the rest. */
typedef struct barrier_buffer_slice {
    barrier_id buffer;
    uint64_t offset;
    uint64_t size;
} barrier_buffer_slice;

/* A count of 0 means the rest, no aspects mean all, and no format means the image's own. */
typedef struct barrier_image_slice {
    barrier_id image;
    uint32_t aspects;
    uint32_t first_mip, mips, first_layer, layers;
    uint32_t format;
} barrier_image_slice;

static inline barrier_buffer_slice barrier_whole_buffer(barrier_id buffer) {
    barrier_buffer_slice slice = {0, 0, 0};
    slice.buffer = buffer;
    return slice;
}

static inline barrier_image_slice barrier_whole_image(barrier_id image) {
    barrier_image_slice slice = {0, 0, 0, 0, 0, 0, 0};
    slice.image = image;
    return slice;
}

typedef struct barrier_rect {
    int32_t x, y;
    uint32_t width, height;
} barrier_rect;

typedef struct barrier_viewport {
    float x, y, width, height, min_depth, max_depth;
} barrier_viewport;

/* The end of a submission. */
typedef struct barrier_fence {
    barrier_id queue;
    uint64_t value;
} barrier_fence;

/* ---- The recorder ---------------------------------------------------------------------------- */

/* The way in which you write barriers. */
enum {
    BARRIER_DIALECT_NONE,
    BARRIER_DIALECT_LITEFX,
    BARRIER_DIALECT_EVERGINE,
    BARRIER_DIALECT_D3D12
};

typedef struct barrier_recorder_desc {
    uint32_t struct_size;
    uint32_t dialect;
    const char* path; /* UTF-8 */
    uint32_t without_contents;
} barrier_recorder_desc;

BARRIER_API barrier_status barrier_open(const barrier_recorder_desc* desc,
                                        barrier_recorder** recorder);
/* Ends the trace and frees the recorder, also if it fails. Free its sets and commands first. */
BARRIER_API barrier_status barrier_close(barrier_recorder* recorder);

/* ---- Objects --------------------------------------------------------------------------------- */

typedef struct barrier_buffer_desc {
    uint32_t struct_size;
    uint32_t usage;
    const char* name;
    uint64_t size;
    uint32_t host_visible;
    barrier_id heap;
    uint64_t heap_offset;
} barrier_buffer_desc;

typedef struct barrier_image_desc {
    uint32_t struct_size;
    uint32_t usage;
    const char* name;
    uint32_t format;
    uint32_t dimensions; /* 1, 2 or 3; by default 2 */
    uint32_t width, height, depth, mips, layers, samples;
    uint32_t flags;
    uint32_t presentable;
    barrier_id heap;
    uint64_t heap_offset, heap_size;
    /* In the D3D12 dialect: a D3D12_RESOURCE_STATES, or if enhanced a D3D12_BARRIER_LAYOUT. */
    uint32_t d3d12_initial, d3d12_enhanced, d3d12_flags;
} barrier_image_desc;

typedef struct barrier_sampler_desc {
    uint32_t struct_size;
    uint32_t mag_filter, min_filter, mipmap_mode, address_u, address_v, address_w;
    uint32_t compare, compare_op, border;
    float lod_bias, max_anisotropy, min_lod;
    float max_lod; /* by default, no limit */
} barrier_sampler_desc;

typedef struct barrier_shader {
    uint32_t struct_size;
    uint32_t stage;
    const void* code; /* SPIR-V, DXBC or DXIL */
    size_t code_size;
    const char* entry;
} barrier_shader;

typedef struct barrier_vertex_attribute {
    uint32_t struct_size;
    uint32_t location, binding, format, offset;
    uint32_t stride, per_instance; /* of the binding */
    const char* semantic;          /* for DXBC and DXIL, in place of the location */
} barrier_vertex_attribute;

typedef struct barrier_blend {
    uint32_t struct_size;
    uint32_t enabled, src_color, dst_color, color_op, src_alpha, dst_alpha, alpha_op;
    uint32_t masked_channels; /* those that are not written */
} barrier_blend;

typedef struct barrier_stencil_ops {
    uint32_t fail, pass, depth_fail, compare;
} barrier_stencil_ops;

typedef struct barrier_root_constants {
    uint32_t index, space, bytes;
} barrier_root_constants;

typedef struct barrier_pipeline_desc {
    uint32_t struct_size;
    const char* name;
    const barrier_shader* shaders;
    uint32_t shader_count;
    const barrier_vertex_attribute* attributes;
    uint32_t attribute_count;
    const barrier_blend* blends;
    uint32_t blend_count;
    const barrier_root_constants* root_constants;
    uint32_t root_constant_count;
    uint32_t has_topology, topology; /* by default, a list of triangles */
    uint32_t patch_points, polygon_mode, cull, front_face, samples;
    uint32_t depth_test, depth_write, depth_compare, depth_bias, depth_bounds_test, stencil_test;
    barrier_stencil_ops stencil_front, stencil_back;
    uint32_t table_size;
    /* For SPIR-V that takes its resources by HLSL's registers: what was added to b, t, u and s. */
    uint32_t has_register_shifts, register_shifts[4];
} barrier_pipeline_desc;

enum {
    BARRIER_BIND_UNIFORM,
    BARRIER_BIND_STRUCTURED, /* a buffer that shaders only read */
    BARRIER_BIND_STORAGE,    /* a buffer or an image that they may write */
    BARRIER_BIND_SAMPLED,    /* an image, with or without a sampler */
    BARRIER_BIND_SAMPLER
};

/* With no buffer, image or sampler, it is a null descriptor. */
typedef struct barrier_binding {
    uint32_t struct_size;
    uint32_t kind;
    uint32_t binding, element;
    /* Then `binding` is the number of an HLSL register, which these stages see, or else all. */
    uint32_t in_register, space, stages;
    barrier_id sampler;
    barrier_buffer_slice buffer;
    barrier_image_slice image;
    uint32_t texel_format, stride;
} barrier_binding;

BARRIER_API barrier_status barrier_create_heap(barrier_recorder*, uint64_t size, barrier_id* heap,
                                               barrier_site);
BARRIER_API barrier_status barrier_create_buffer(barrier_recorder*, const barrier_buffer_desc*,
                                                 barrier_id* buffer, barrier_site);
BARRIER_API barrier_status barrier_create_image(barrier_recorder*, const barrier_image_desc*,
                                                barrier_id* image, barrier_site);
BARRIER_API barrier_status barrier_create_sampler(barrier_recorder*, const barrier_sampler_desc*,
                                                  barrier_id* sampler, barrier_site);
BARRIER_API barrier_status barrier_create_pipeline(barrier_recorder*, const barrier_pipeline_desc*,
                                                   barrier_id* pipeline, barrier_site);
BARRIER_API barrier_status barrier_create_query_pool(barrier_recorder*, uint32_t type,
                                                     uint32_t count, barrier_id* pool,
                                                     barrier_site);
BARRIER_API barrier_status barrier_create_timeline(barrier_recorder*, uint64_t value,
                                                   barrier_id* timeline, barrier_site);
BARRIER_API barrier_status barrier_create_set(barrier_recorder*, const barrier_binding* bindings,
                                              uint32_t count, barrier_set** set, barrier_site);
BARRIER_API barrier_status barrier_buffer_address(barrier_recorder*, barrier_id buffer,
                                                  uint64_t* address, barrier_site);
BARRIER_API barrier_status barrier_destroy_buffer(barrier_recorder*, barrier_id buffer,
                                                  barrier_site);
BARRIER_API barrier_status barrier_destroy_image(barrier_recorder*, barrier_id image, barrier_site);
BARRIER_API barrier_status barrier_destroy_pipeline(barrier_recorder*, barrier_id pipeline,
                                                    barrier_site);
/* Commands that have bound it are unaffected. */
BARRIER_API void barrier_free_set(barrier_set* set);

/* ---- Queues and the host --------------------------------------------------------------------- */

enum { BARRIER_QUEUE_GRAPHICS, BARRIER_QUEUE_COMPUTE, BARRIER_QUEUE_TRANSFER };

BARRIER_API barrier_status barrier_get_queue(barrier_recorder*, uint32_t kind, uint32_t index,
                                             barrier_id* queue, barrier_site);
/* With no queue, for the first graphics queue. */
BARRIER_API barrier_status barrier_begin(barrier_recorder*, const char* name, barrier_id queue,
                                         barrier_commands** commands, barrier_site);
BARRIER_API void barrier_free_commands(barrier_commands* commands);
/* `done` may be null. */
BARRIER_API barrier_status barrier_submit(barrier_recorder*, barrier_commands* const* commands,
                                          uint32_t count, const barrier_fence* waits,
                                          uint32_t wait_count, barrier_fence* done, barrier_site);
/* By a queue, or with none by the host. */
BARRIER_API barrier_status barrier_signal_timeline(barrier_recorder*, barrier_id queue,
                                                   barrier_id timeline, uint64_t value,
                                                   barrier_site);
BARRIER_API barrier_status barrier_wait_timeline(barrier_recorder*, barrier_id queue,
                                                 barrier_id timeline, uint64_t value, barrier_site);
BARRIER_API barrier_status barrier_wait(barrier_recorder*, barrier_fence fence, barrier_site);
BARRIER_API barrier_status barrier_wait_idle(barrier_recorder*, barrier_site);
BARRIER_API barrier_status barrier_write(barrier_recorder*, barrier_id buffer, uint64_t offset,
                                         const void* bytes, size_t size, barrier_site);
/* `seen` is null, or what the program read there. */
BARRIER_API barrier_status barrier_read(barrier_recorder*, barrier_id buffer, uint64_t offset,
                                        const void* seen, size_t size, barrier_site);
BARRIER_API barrier_status barrier_present(barrier_recorder*, barrier_id image, barrier_fence after,
                                           barrier_site);
BARRIER_API barrier_status barrier_mark_buffer_output(barrier_recorder*,
                                                      barrier_buffer_slice buffer, const char* name,
                                                      barrier_site);
BARRIER_API barrier_status barrier_mark_image_output(barrier_recorder*, barrier_image_slice image,
                                                     const char* name, barrier_site);

/* ---- Commands -------------------------------------------------------------------------------- */

enum { BARRIER_LOAD, BARRIER_CLEAR, BARRIER_LOAD_DONT_CARE };
/* NONE after a load makes a depth target read-only. */
enum { BARRIER_STORE, BARRIER_STORE_DONT_CARE, BARRIER_STORE_NONE };

typedef struct barrier_target {
    uint32_t struct_size;
    barrier_image_slice image;
    uint32_t load, store;
    float clear[4]; /* of a depth target, the first is its depth */
    barrier_image_slice resolve;
    uint32_t stencil_load, stencil_store, stencil_clear;
} barrier_target;

typedef struct barrier_pass_desc {
    uint32_t struct_size;
    const char* name;
    const barrier_target* colors;
    uint32_t color_count;
    const barrier_target* depth;
    uint32_t resumes; /* the pass that the command buffer before this one suspends */
} barrier_pass_desc;

/* The slices give a mip and layers. */
typedef struct barrier_region {
    uint32_t struct_size;
    barrier_id src_buffer, dst_buffer;
    barrier_image_slice src_image, dst_image;
    uint64_t buffer_offset;
    uint32_t row_length, image_height;
    int32_t src_offset[3], dst_offset[3];
    uint32_t extent[3];
    uint32_t resolves;
} barrier_region;

enum {
    BARRIER_INDIRECT_DRAW,
    BARRIER_INDIRECT_DRAW_INDEXED,
    BARRIER_INDIRECT_MESHES,
    BARRIER_INDIRECT_DISPATCH
};

typedef struct barrier_indirect {
    uint32_t struct_size;
    uint32_t kind;
    barrier_id buffer, count_buffer;
    uint64_t offset, count_offset;
    uint32_t count, stride;
} barrier_indirect;

BARRIER_API barrier_status barrier_cmd_use(barrier_commands*, barrier_id pipeline, barrier_site);
BARRIER_API barrier_status barrier_cmd_bind(barrier_commands*, uint32_t index,
                                            const barrier_set* set, barrier_site);
BARRIER_API barrier_status barrier_cmd_push_constants(barrier_commands*, uint32_t offset,
                                                      const void* bytes, size_t size, barrier_site);
BARRIER_API barrier_status barrier_cmd_bind_vertices(barrier_commands*, uint32_t binding,
                                                     barrier_buffer_slice buffer, barrier_site);
BARRIER_API barrier_status barrier_cmd_bind_indices(barrier_commands*, barrier_buffer_slice buffer,
                                                    uint32_t index_bytes, barrier_site);
BARRIER_API barrier_status barrier_cmd_begin_pass(barrier_commands*, const barrier_pass_desc* pass,
                                                  barrier_site);
BARRIER_API barrier_status barrier_cmd_end_pass(barrier_commands*, barrier_site);
BARRIER_API barrier_status barrier_cmd_suspend_pass(barrier_commands*, barrier_site);
BARRIER_API barrier_status barrier_cmd_set_targets(barrier_commands*,
                                                   const barrier_image_slice* colors,
                                                   uint32_t count, barrier_image_slice depth,
                                                   uint32_t read_only_aspects, barrier_site);
BARRIER_API barrier_status barrier_cmd_inherit_pass(barrier_commands*, barrier_site);
BARRIER_API barrier_status barrier_cmd_execute(barrier_commands*, const barrier_commands* secondary,
                                               barrier_site);
BARRIER_API barrier_status barrier_cmd_set_viewports(barrier_commands*,
                                                     const barrier_viewport* viewports,
                                                     uint32_t count, barrier_site);
BARRIER_API barrier_status barrier_cmd_set_scissors(barrier_commands*, const barrier_rect* scissors,
                                                    uint32_t count, barrier_site);
BARRIER_API barrier_status barrier_cmd_set_stencil(barrier_commands*, uint32_t compare_mask,
                                                   uint32_t write_mask, uint32_t reference,
                                                   barrier_site);
BARRIER_API barrier_status barrier_cmd_set_depth_bias(barrier_commands*, float constant,
                                                      float slope, barrier_site);
BARRIER_API barrier_status barrier_cmd_set_depth_bounds(barrier_commands*, float least, float most,
                                                        barrier_site);
BARRIER_API barrier_status barrier_cmd_set_blend_constants(barrier_commands*, const float color[4],
                                                           barrier_site);
BARRIER_API barrier_status barrier_cmd_draw(barrier_commands*, uint32_t vertices,
                                            uint32_t instances, uint32_t first_vertex,
                                            uint32_t first_instance, barrier_site);
BARRIER_API barrier_status barrier_cmd_draw_indexed(barrier_commands*, uint32_t indices,
                                                    uint32_t instances, uint32_t first_index,
                                                    int32_t vertex_offset, uint32_t first_instance,
                                                    barrier_site);
BARRIER_API barrier_status barrier_cmd_draw_meshes(barrier_commands*, uint32_t x, uint32_t y,
                                                   uint32_t z, barrier_site);
BARRIER_API barrier_status barrier_cmd_dispatch(barrier_commands*, uint32_t x, uint32_t y,
                                                uint32_t z, barrier_site);
BARRIER_API barrier_status barrier_cmd_indirect(barrier_commands*, const barrier_indirect* call,
                                                barrier_site);
BARRIER_API barrier_status barrier_cmd_clear(barrier_commands*, barrier_image_slice target,
                                             const float color[4], barrier_site);
BARRIER_API barrier_status barrier_cmd_clear_depth(barrier_commands*, barrier_image_slice target,
                                                   float depth, uint32_t stencil, barrier_site);
/* `value` is four floats or integers, as the format has them. */
BARRIER_API barrier_status barrier_cmd_clear_storage_image(barrier_commands*,
                                                           barrier_image_slice image,
                                                           const void* value, barrier_site);
BARRIER_API barrier_status barrier_cmd_clear_storage_buffer(barrier_commands*,
                                                            barrier_buffer_slice buffer,
                                                            uint32_t value, barrier_site);
BARRIER_API barrier_status barrier_cmd_discard(barrier_commands*, barrier_image_slice target,
                                               barrier_site);
BARRIER_API barrier_status barrier_cmd_upload_buffer(barrier_commands*, barrier_buffer_slice to,
                                                     const void* bytes, size_t size, barrier_site);
BARRIER_API barrier_status barrier_cmd_upload_image(barrier_commands*, barrier_image_slice to,
                                                    const void* texels, size_t size, barrier_site);
BARRIER_API barrier_status barrier_cmd_copy_buffer(barrier_commands*, barrier_buffer_slice from,
                                                   barrier_buffer_slice to, barrier_site);
BARRIER_API barrier_status barrier_cmd_copy_image(barrier_commands*, barrier_image_slice from,
                                                  barrier_image_slice to, barrier_site);
/* Between a buffer and an image, or two images. */
BARRIER_API barrier_status barrier_cmd_copy_region(barrier_commands*, const barrier_region* region,
                                                   barrier_site);
BARRIER_API barrier_status barrier_cmd_fill(barrier_commands*, barrier_buffer_slice buffer,
                                            uint32_t value, barrier_site);
BARRIER_API barrier_status barrier_cmd_resolve(barrier_commands*, barrier_image_slice from,
                                               barrier_image_slice to, barrier_site);
BARRIER_API barrier_status barrier_cmd_generate_mips(barrier_commands*, barrier_id image,
                                                     barrier_site);
BARRIER_API barrier_status barrier_cmd_begin_query(barrier_commands*, barrier_id pool,
                                                   uint32_t query, barrier_site);
BARRIER_API barrier_status barrier_cmd_end_query(barrier_commands*, barrier_id pool, uint32_t query,
                                                 barrier_site);
BARRIER_API barrier_status barrier_cmd_write_timestamp(barrier_commands*, barrier_id pool,
                                                       uint32_t query, barrier_site);
BARRIER_API barrier_status barrier_cmd_copy_query_results(barrier_commands*, barrier_id pool,
                                                          uint32_t first, uint32_t count,
                                                          barrier_buffer_slice to, barrier_site);
BARRIER_API barrier_status barrier_cmd_begin_label(barrier_commands*, const char* name,
                                                   barrier_site);
BARRIER_API barrier_status barrier_cmd_end_label(barrier_commands*, barrier_site);
BARRIER_API barrier_status barrier_cmd_unsupported(barrier_commands*, const char* name,
                                                   barrier_site);

/* ---- Barriers: each needs a recorder of its dialect ------------------------------------------ */

/* With no resource it is global. With no mips it covers the whole image. The values are those of
 * ResourceAccess and ImageLayout in litefx.h. */
typedef struct barrier_litefx_transition {
    uint32_t struct_size;
    barrier_id buffer, image;
    uint32_t access_before, access_after, from_layout, to_layout;
    uint32_t level, levels, layer, layers, plane;
} barrier_litefx_transition;

BARRIER_API barrier_status barrier_cmd_litefx_barrier(barrier_commands*, uint32_t sync_before,
                                                      uint32_t sync_after,
                                                      const barrier_litefx_transition* transitions,
                                                      uint32_t count, barrier_site);

enum {
    BARRIER_BUFFER_COPY_SRC = 1,
    BARRIER_BUFFER_COPY_DST = 2,
    BARRIER_BUFFER_VERTEX_BUFFER = 4,
    BARRIER_BUFFER_INDEX_BUFFER = 8,
    BARRIER_BUFFER_UNIFORM_BUFFER = 16,
    BARRIER_BUFFER_SHADER_RESOURCE = 32,
    BARRIER_BUFFER_UNORDERED_ACCESS = 64
};
enum {
    BARRIER_TEXTURE_COPY_SRC = 1,
    BARRIER_TEXTURE_COPY_DST = 2,
    BARRIER_TEXTURE_PIXEL_SHADER_RESOURCE = 4,
    BARRIER_TEXTURE_NON_PIXEL_SHADER_RESOURCE = 8,
    BARRIER_TEXTURE_RENDER_TARGET = 16,
    BARRIER_TEXTURE_UNORDERED_ACCESS = 32,
    BARRIER_TEXTURE_DEPTH_READ = 64,
    BARRIER_TEXTURE_DEPTH_WRITE = 128,
    BARRIER_TEXTURE_RESOLVE_SRC = 256,
    BARRIER_TEXTURE_RESOLVE_DST = 512,
    BARRIER_TEXTURE_PRESENT_SRC = 1024
};

/* The next state of a buffer or a texture. With has_range, a count of 0 covers nothing. */
typedef struct barrier_evergine_state {
    uint32_t struct_size;
    barrier_id buffer, texture;
    uint32_t state;
    uint32_t has_range, first_mip, mips, first_layer, layers;
} barrier_evergine_state;

BARRIER_API barrier_status barrier_cmd_evergine_barrier(barrier_commands*,
                                                        const barrier_evergine_state* states,
                                                        uint32_t count, barrier_site);
/* One of the two is 0. */
BARRIER_API barrier_status barrier_cmd_evergine_unordered_access(barrier_commands*,
                                                                 barrier_id buffer,
                                                                 barrier_id texture, barrier_site);

/* Links an ID3D12Resource* to a buffer or an image, of which one is 0. */
BARRIER_API barrier_status barrier_d3d12_tie(barrier_recorder*, barrier_id buffer, barrier_id image,
                                             void* resource, barrier_site);
/* These take D3D12_RESOURCE_BARRIERs and D3D12_BARRIER_GROUPs. */
BARRIER_API barrier_status barrier_cmd_d3d12_resource_barrier(barrier_commands*, uint32_t count,
                                                              const void* barriers, barrier_site);
BARRIER_API barrier_status barrier_cmd_d3d12_barrier(barrier_commands*, uint32_t count,
                                                     const void* groups, barrier_site);

/* ---- Capturing a Direct3D 12 device, with no other call -------------------------------------- */

/* Records all that is done with an ID3D12Device, which must have made nothing yet. If the file
 * exists, the trace gets a number after its name. */
BARRIER_API barrier_status barrier_d3d12_capture(void* device, const char* path);
/* The trace also ends with the device, and with the process. */
BARRIER_API barrier_status barrier_d3d12_end_capture(void* device);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
