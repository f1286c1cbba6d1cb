#include "capture/c/calls.h"

#include <bit>

using namespace barrier;
using namespace barrier::c;

namespace {

Color color_of(const float* channels) {
    const auto color = given(channels, 4);
    return {color[0], color[1], color[2], color[3]};
}

PassDescription pass_of(const barrier_pass_desc& desc) {
    const auto load = [](std::uint32_t number) {
        return enum_of<LoadOp>(number, "load operation");
    };
    const auto store = [](std::uint32_t number) {
        return enum_of<StoreOp>(number, "store operation");
    };
    PassDescription pass{.name = text_of(desc.name)};
    for (const barrier_target& color : read_all(desc.colors, desc.color_count)) {
        pass.colors.push_back({slice_of(color.image), load(color.load), store(color.store),
                               color_of(color.clear), slice_of(color.resolve)});
    }
    if (desc.depth != nullptr) {
        const barrier_target depth = read(desc.depth);
        pass.depth = {slice_of(depth.image), load(depth.load),         store(depth.store),
                      depth.clear[0],        load(depth.stencil_load), store(depth.stencil_store),
                      depth.stencil_clear};
    }
    return pass;
}

void copy_region(CommandBuffer& commands, const barrier_region& region, Site at) {
    const auto layers = [](barrier_image_slice slice) {
        return ImageLayers{slice.aspects != 0 ? enum_of<Aspect>(slice.aspects, "aspect")
                                              : Aspect::Color,
                           slice.first_mip, slice.first_layer, std::max(slice.layers, 1U)};
    };
    const ImageId from{region.src_image.image};
    const ImageId to{region.dst_image.image};
    const ImageCopy both{
        layers(region.src_image),
        std::bit_cast<Offset3>(region.src_offset),
        layers(region.dst_image),
        std::bit_cast<Offset3>(region.dst_offset),
        {region.extent[0], std::max(region.extent[1], 1U), std::max(region.extent[2], 1U)}};
    const auto rows = [&](ImageLayers place, Offset3 offset) {
        return BufferImageCopy{
            region.buffer_offset, region.row_length, region.image_height, place, offset,
            both.extent};
    };
    if (region.src_buffer != 0) {
        commands.copy(BufferId{region.src_buffer}, to, rows(both.dst_layers, both.dst_offset), at);
    } else if (region.dst_buffer != 0) {
        commands.copy(from, BufferId{region.dst_buffer}, rows(both.src_layers, both.src_offset),
                      at);
    } else if (region.resolves != 0) {
        commands.resolve(from, to, both, at);
    } else {
        commands.copy(from, to, both, at);
    }
}

void run_indirect(CommandBuffer& commands, const barrier_indirect& call, Site at) {
    const Indirect arguments{BufferId{call.buffer},       call.offset,
                             std::max(call.count, 1U),    call.stride,
                             BufferId{call.count_buffer}, call.count_offset};
    switch (call.kind) {
    case BARRIER_INDIRECT_DRAW: commands.draw_indirect(arguments, at); break;
    case BARRIER_INDIRECT_DRAW_INDEXED: commands.draw_indexed_indirect(arguments, at); break;
    case BARRIER_INDIRECT_MESHES: commands.draw_meshes_indirect(arguments, at); break;
    case BARRIER_INDIRECT_DISPATCH:
        commands.dispatch_indirect({arguments.buffer, call.offset}, at);
        break;
    default: throw Mistake(std::to_string(call.kind) + " is no kind of indirect call");
    }
}

/// The C type and the C++ one have the same members.
template <class To, class From> std::vector<To> converted(const From* first, std::uint32_t count) {
    std::vector<To> all;
    for (const From& each : given(first, count)) {
        all.push_back(std::bit_cast<To>(each));
    }
    return all;
}

} // namespace

barrier_status barrier_cmd_use(barrier_commands* handle, barrier_id pipeline, barrier_site site) {
    return with(handle, site,
                [&](CommandBuffer& commands, Site at) { commands.use(PipelineId{pipeline}, at); });
}

barrier_status barrier_cmd_bind(barrier_commands* handle, uint32_t index, const barrier_set* set,
                                barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.bind(index, given(set).set, at);
    });
}

barrier_status barrier_cmd_push_constants(barrier_commands* handle, uint32_t offset,
                                          const void* bytes, size_t size, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.push_constants(bytes_of(bytes, size), offset, at);
    });
}

barrier_status barrier_cmd_bind_vertices(barrier_commands* handle, uint32_t binding,
                                         barrier_buffer_slice buffer, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.bind_vertices(binding, slice_of(buffer), at);
    });
}

barrier_status barrier_cmd_bind_indices(barrier_commands* handle, barrier_buffer_slice buffer,
                                        uint32_t index_bytes, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.bind_indices(slice_of(buffer),
                              index_bytes == 2   ? IndexType::Uint16
                              : index_bytes == 4 ? IndexType::Uint32
                                                 : IndexType::None,
                              at);
    });
}

barrier_status barrier_cmd_begin_pass(barrier_commands* handle, const barrier_pass_desc* pass,
                                      barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        const barrier_pass_desc own = read(pass);
        own.resumes != 0 ? commands.resume_pass(pass_of(own), at)
                         : commands.begin_pass(pass_of(own), at);
    });
}

barrier_status barrier_cmd_end_pass(barrier_commands* handle, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) { commands.end_pass(at); });
}

barrier_status barrier_cmd_suspend_pass(barrier_commands* handle, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) { commands.suspend_pass(at); });
}

barrier_status barrier_cmd_set_targets(barrier_commands* handle, const barrier_image_slice* colors,
                                       uint32_t count, barrier_image_slice depth,
                                       uint32_t read_only_aspects, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        std::vector<ImageSlice> slices;
        for (const barrier_image_slice& color : given(colors, count)) {
            slices.push_back(slice_of(color));
        }
        commands.set_targets(slices, slice_of(depth), Aspect{read_only_aspects}, at);
    });
}

barrier_status barrier_cmd_inherit_pass(barrier_commands* handle, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) { commands.inherit_pass(at); });
}

barrier_status barrier_cmd_execute(barrier_commands* handle, const barrier_commands* secondary,
                                   barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.execute(given(secondary).plain(), at);
    });
}

barrier_status barrier_cmd_set_viewports(barrier_commands* handle,
                                         const barrier_viewport* viewports, uint32_t count,
                                         barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.set_viewports(converted<Viewport>(viewports, count), at);
    });
}

barrier_status barrier_cmd_set_scissors(barrier_commands* handle, const barrier_rect* scissors,
                                        uint32_t count, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.set_scissors(converted<Rect>(scissors, count), at);
    });
}

barrier_status barrier_cmd_set_stencil(barrier_commands* handle, uint32_t compare_mask,
                                       uint32_t write_mask, uint32_t reference, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.set_stencil({compare_mask, write_mask, reference}, at);
    });
}

barrier_status barrier_cmd_set_depth_bias(barrier_commands* handle, float constant, float slope,
                                          barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.set_depth_bias(constant, slope, at);
    });
}

barrier_status barrier_cmd_set_depth_bounds(barrier_commands* handle, float least, float most,
                                            barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.set_depth_bounds(least, most, at);
    });
}

barrier_status barrier_cmd_set_blend_constants(barrier_commands* handle, const float color[4],
                                               barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.set_blend_constants(color_of(color), at);
    });
}

barrier_status barrier_cmd_draw(barrier_commands* handle, uint32_t vertices, uint32_t instances,
                                uint32_t first_vertex, uint32_t first_instance, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.draw(vertices, instances, first_vertex, first_instance, at);
    });
}

barrier_status barrier_cmd_draw_indexed(barrier_commands* handle, uint32_t indices,
                                        uint32_t instances, uint32_t first_index,
                                        int32_t vertex_offset, uint32_t first_instance,
                                        barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.draw_indexed(indices, instances, first_index, vertex_offset, first_instance, at);
    });
}

barrier_status barrier_cmd_draw_meshes(barrier_commands* handle, uint32_t x, uint32_t y, uint32_t z,
                                       barrier_site site) {
    return with(handle, site,
                [&](CommandBuffer& commands, Site at) { commands.draw_meshes(x, y, z, at); });
}

barrier_status barrier_cmd_dispatch(barrier_commands* handle, uint32_t x, uint32_t y, uint32_t z,
                                    barrier_site site) {
    return with(handle, site,
                [&](CommandBuffer& commands, Site at) { commands.dispatch(x, y, z, at); });
}

barrier_status barrier_cmd_indirect(barrier_commands* handle, const barrier_indirect* call,
                                    barrier_site site) {
    return with(handle, site,
                [&](CommandBuffer& commands, Site at) { run_indirect(commands, read(call), at); });
}

barrier_status barrier_cmd_clear(barrier_commands* handle, barrier_image_slice target,
                                 const float color[4], barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.clear(slice_of(target), color_of(color), {}, at);
    });
}

barrier_status barrier_cmd_clear_depth(barrier_commands* handle, barrier_image_slice target,
                                       float depth, uint32_t stencil, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.clear_depth(slice_of(target), depth, stencil, {}, at);
    });
}

barrier_status barrier_cmd_clear_storage_image(barrier_commands* handle, barrier_image_slice image,
                                               const void* value, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        ClearValue bits;
        std::ranges::copy(bytes_of(value, sizeof bits), reinterpret_cast<std::uint8_t*>(&bits));
        commands.clear_storage(slice_of(image), bits, {}, at);
    });
}

barrier_status barrier_cmd_clear_storage_buffer(barrier_commands* handle,
                                                barrier_buffer_slice buffer, uint32_t value,
                                                barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.clear_storage(slice_of(buffer), {value}, Format::R32Uint, at);
    });
}

barrier_status barrier_cmd_discard(barrier_commands* handle, barrier_image_slice target,
                                   barrier_site site) {
    return with(handle, site,
                [&](CommandBuffer& commands, Site at) { commands.discard(slice_of(target), at); });
}

barrier_status barrier_cmd_upload_buffer(barrier_commands* handle, barrier_buffer_slice to,
                                         const void* bytes, size_t size, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.upload(slice_of(to), bytes_of(bytes, size), at);
    });
}

barrier_status barrier_cmd_upload_image(barrier_commands* handle, barrier_image_slice to,
                                        const void* texels, size_t size, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.upload(slice_of(to), bytes_of(texels, size), at);
    });
}

barrier_status barrier_cmd_copy_buffer(barrier_commands* handle, barrier_buffer_slice from,
                                       barrier_buffer_slice to, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.copy(slice_of(from), slice_of(to), at);
    });
}

barrier_status barrier_cmd_copy_image(barrier_commands* handle, barrier_image_slice from,
                                      barrier_image_slice to, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.copy(slice_of(from), slice_of(to), at);
    });
}

barrier_status barrier_cmd_copy_region(barrier_commands* handle, const barrier_region* region,
                                       barrier_site site) {
    return with(handle, site,
                [&](CommandBuffer& commands, Site at) { copy_region(commands, read(region), at); });
}

barrier_status barrier_cmd_fill(barrier_commands* handle, barrier_buffer_slice buffer,
                                uint32_t value, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.fill(slice_of(buffer), value, at);
    });
}

barrier_status barrier_cmd_resolve(barrier_commands* handle, barrier_image_slice from,
                                   barrier_image_slice to, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.resolve(slice_of(from), slice_of(to), at);
    });
}

barrier_status barrier_cmd_generate_mips(barrier_commands* handle, barrier_id image,
                                         barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.generate_mips(ImageId{image}, at);
    });
}

barrier_status barrier_cmd_begin_query(barrier_commands* handle, barrier_id pool, uint32_t query,
                                       barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.begin_query(QueryPoolId{pool}, query, at);
    });
}

barrier_status barrier_cmd_end_query(barrier_commands* handle, barrier_id pool, uint32_t query,
                                     barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.end_query(QueryPoolId{pool}, query, at);
    });
}

barrier_status barrier_cmd_write_timestamp(barrier_commands* handle, barrier_id pool,
                                           uint32_t query, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.write_timestamp(QueryPoolId{pool}, query, at);
    });
}

barrier_status barrier_cmd_copy_query_results(barrier_commands* handle, barrier_id pool,
                                              uint32_t first, uint32_t count,
                                              barrier_buffer_slice to, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) {
        commands.copy_query_results(QueryPoolId{pool}, first, count, slice_of(to), at);
    });
}

barrier_status barrier_cmd_begin_label(barrier_commands* handle, const char* name,
                                       barrier_site site) {
    return with(handle, site,
                [&](CommandBuffer& commands, Site at) { commands.begin_label(text_of(name), at); });
}

barrier_status barrier_cmd_end_label(barrier_commands* handle, barrier_site site) {
    return with(handle, site, [&](CommandBuffer& commands, Site at) { commands.end_label(at); });
}

barrier_status barrier_cmd_unsupported(barrier_commands* handle, const char* name,
                                       barrier_site site) {
    return with(handle, site,
                [&](CommandBuffer& commands, Site at) { commands.unsupported(text_of(name), at); });
}
