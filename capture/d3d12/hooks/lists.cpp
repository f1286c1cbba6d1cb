// The calls of a command list. Each is kept with copies of what its arguments point to.
#include "capture/d3d12/hooks/hook.h"

#include <bit>

#include "capture/d3d12/objects/descriptions.h"
#include "capture/d3d12/play/player.h"

namespace barrier::interposer {
namespace {

using List = ID3D12GraphicsCommandList8Vtbl;
using Handle = D3D12_CPU_DESCRIPTOR_HANDLE;
using Root = RootArguments ListSettings::*;

/// The versions that Debian 12's headers lack.
struct NewerList {
    List older;
    void(STDMETHODCALLTYPE* RSSetDepthBias)(ID3D12CommandList*, FLOAT, FLOAT, FLOAT);
    void(STDMETHODCALLTYPE* IASetIndexBufferStripCutValue)(ID3D12CommandList*, UINT);
    void(STDMETHODCALLTYPE* SetProgram)(ID3D12CommandList*, const void*);
    void(STDMETHODCALLTYPE* DispatchGraph)(ID3D12CommandList*, const void*);
};
constexpr GUID list9_id = {
    0x34ed2808, 0xffe6, 0x4c2b, {0xb1, 0x1a, 0xca, 0xbd, 0x2b, 0x0c, 0x59, 0xe1}};
constexpr GUID list10_id = {
    0x7013c015, 0xd161, 0x4b63, {0xa0, 0x8c, 0x23, 0x85, 0x52, 0xdd, 0x8a, 0xcc}};

template <std::size_t N> struct CallName {
    constexpr CallName(const char (&given)[N]) { std::copy_n(given, N, text); }
    char text[N]{};
};

/// `keep` takes the capture and the arguments, and returns what to do with a Player. Only commands
/// have a site, since walking the stack takes time.
template <auto Method, CallName Name, bool IsCommand, class F>
void hook_call(void* list, F /*keep*/) {
    hook_before<Method, ListState>(list, [](ListState& state, const auto&... arguments) {
        Capture& capture = *state.capture;
        state.calls.push_back(
            {Name.text, IsCommand ? capture.site() : Site("", 0, ""), F{}(capture, arguments...)});
    });
}

#define BARRIER_COMMAND(list, method, ...)                                                         \
    hook_call<&List::method, #method, true>(list, __VA_ARGS__)
#define BARRIER_SETTING(list, method, ...)                                                         \
    hook_call<&List::method, #method, false>(list, __VA_ARGS__)

/// For a call whose arguments are all values, and those of a function of the Player.
template <auto Function>
constexpr auto as_given = [](Capture& /*capture*/, auto... arguments) {
    return [=](Player& player) { (player.*Function)(arguments...); };
};

template <auto Member>
constexpr auto sets = [](Capture& /*capture*/, auto value) {
    return [=](Player& player) { player.settings.*Member = value; };
};

constexpr auto is_unsupported = [](Capture& /*capture*/, const auto&... /*arguments*/) {
    return [](Player& /*player*/) { unsupported(); };
};

/// While it is on, draws and dispatches are listed as unsupported.
auto unknown_mode(const char* name, bool is_on) {
    return [=](Player& player) {
        if (is_on) {
            player.settings.unknown_modes.insert(name);
        } else {
            player.settings.unknown_modes.erase(name);
        }
    };
}

template <Root Which>
constexpr auto sets_signature = [](Capture& /*capture*/, ID3D12RootSignature* signature) {
    return [=](Player& player) {
        if (RootArguments& root = player.settings.*Which; root.signature != signature) {
            root = {signature};
        }
    };
};

template <Root Which>
constexpr auto sets_argument = [](Capture& /*capture*/, UINT parameter, auto value) {
    return [=](Player& player) {
        (player.settings.*Which).values.at(parameter) = std::bit_cast<UINT64>(value);
    };
};

template <Root Which>
constexpr auto sets_constants = [](Capture& /*capture*/, UINT parameter, UINT count,
                                   const void* values, UINT first) {
    return [=, words = copy_of(static_cast<const std::uint32_t*>(values), count)](Player& player) {
        player.set_root_constants(player.settings.*Which, parameter, first, words);
    };
};

template <Root Which>
constexpr auto sets_constant = [](Capture& capture, UINT parameter, UINT value, UINT first) {
    return sets_constants<Which>(capture, parameter, 1, &value, first);
};

void hook_root_arguments(void* list) {
    constexpr Root graphics = &ListSettings::graphics;
    constexpr Root compute = &ListSettings::compute;
    BARRIER_SETTING(list, SetGraphicsRootSignature, sets_signature<graphics>);
    BARRIER_SETTING(list, SetComputeRootSignature, sets_signature<compute>);
    BARRIER_SETTING(list, SetGraphicsRootDescriptorTable, sets_argument<graphics>);
    BARRIER_SETTING(list, SetComputeRootDescriptorTable, sets_argument<compute>);
    BARRIER_SETTING(list, SetGraphicsRootConstantBufferView, sets_argument<graphics>);
    BARRIER_SETTING(list, SetComputeRootConstantBufferView, sets_argument<compute>);
    BARRIER_SETTING(list, SetGraphicsRootShaderResourceView, sets_argument<graphics>);
    BARRIER_SETTING(list, SetComputeRootShaderResourceView, sets_argument<compute>);
    BARRIER_SETTING(list, SetGraphicsRootUnorderedAccessView, sets_argument<graphics>);
    BARRIER_SETTING(list, SetComputeRootUnorderedAccessView, sets_argument<compute>);
    BARRIER_SETTING(list, SetGraphicsRoot32BitConstant, sets_constant<graphics>);
    BARRIER_SETTING(list, SetComputeRoot32BitConstant, sets_constant<compute>);
    BARRIER_SETTING(list, SetGraphicsRoot32BitConstants, sets_constants<graphics>);
    BARRIER_SETTING(list, SetComputeRoot32BitConstants, sets_constants<compute>);
    BARRIER_SETTING(list, SetDescriptorHeaps,
                    [](Capture& capture, UINT count, ID3D12DescriptorHeap* const* heaps) {
                        return sets<&ListSettings::heaps>(capture, copy_of(heaps, count));
                    });
}

/// Direct3D's y runs the other way, which a negative height says.
std::vector<Viewport> viewports_of(std::span<const D3D12_VIEWPORT> given) {
    std::vector<Viewport> viewports;
    for (const D3D12_VIEWPORT& view : given) {
        viewports.push_back({view.TopLeftX, view.TopLeftY + view.Height, view.Width, -view.Height,
                             view.MinDepth, view.MaxDepth});
    }
    return viewports;
}

void hook_settings(void* list) {
    BARRIER_SETTING(list, SetPipelineState, sets<&ListSettings::pipeline>);
    BARRIER_SETTING(list, IASetPrimitiveTopology, sets<&ListSettings::topology>);
    BARRIER_SETTING(list, ClearState, [](Capture& /*capture*/, ID3D12PipelineState* pipeline) {
        return [=](Player& player) { player.settings = {pipeline}; };
    });
    BARRIER_SETTING(list, IASetIndexBuffer,
                    [](Capture& capture, const D3D12_INDEX_BUFFER_VIEW* view) {
                        return sets<&ListSettings::indices>(
                            capture, copy_of(view).value_or(D3D12_INDEX_BUFFER_VIEW{}));
                    });
    BARRIER_SETTING(
        list, IASetVertexBuffers,
        [](Capture& /*capture*/, UINT first, UINT count, const D3D12_VERTEX_BUFFER_VIEW* views) {
            return [=, given = copy_of(views, count)](Player& player) {
                for (UINT index = 0;
                     index < count && first + index < player.settings.vertices.size(); ++index) {
                    player.settings.vertices.at(first + index) =
                        given.empty() ? D3D12_VERTEX_BUFFER_VIEW{} : given[index];
                }
            };
        });
    BARRIER_SETTING(list, RSSetViewports,
                    [](Capture& /*capture*/, UINT count, const D3D12_VIEWPORT* given) {
                        return [viewports = viewports_of({given, count})](Player& player) {
                            player.settings.dynamic.viewports = viewports;
                        };
                    });
    BARRIER_SETTING(list, RSSetScissorRects,
                    [](Capture& /*capture*/, UINT count, const D3D12_RECT* given) {
                        std::vector<Rect> scissors(count);
                        std::transform(given, given + count, scissors.begin(), rect_of);
                        return [=](Player& player) { player.settings.dynamic.scissors = scissors; };
                    });
    BARRIER_SETTING(list, OMSetBlendFactor, [](Capture& /*capture*/, const FLOAT* given) {
        const Color factor =
            given != nullptr ? Color{given[0], given[1], given[2], given[3]} : Color{1, 1, 1, 1};
        return [=](Player& player) { player.settings.dynamic.blend_constants = factor; };
    });
    BARRIER_SETTING(list, OMSetStencilRef, [](Capture& /*capture*/, UINT reference) {
        return [=](Player& player) { player.settings.dynamic.stencil_front.reference = reference; };
    });
    BARRIER_SETTING(list, OMSetRenderTargets,
                    [](Capture& capture, UINT count, const Handle* handles, BOOL in_a_row,
                       const Handle* depth) {
                        std::vector<SharedView> colors;
                        for (UINT index = 0; index < count; ++index) {
                            colors.push_back(in_a_row != FALSE ? view_at(capture, handles[0], index)
                                                               : view_at(capture, handles[index]));
                        }
                        return [=, tested = depth != nullptr ? view_at(capture, *depth)
                                                             : nullptr](Player& player) {
                            player.settings.colors = colors;
                            player.settings.depth = tested;
                        };
                    });
    BARRIER_SETTING(list, SetPredication,
                    [](Capture& /*capture*/, ID3D12Resource* buffer, UINT64 /*offset*/,
                       auto /*op*/) { return unknown_mode("SetPredication", buffer != nullptr); });
}

/// PIX's own encoding starts with the kind of event, a colour, and how the text is stored.
std::string label_of(const Capture& capture, UINT encoding, const void* data, UINT size) {
    constexpr UINT wide = 0;
    constexpr UINT narrow = 1;
    constexpr std::size_t head_bytes = 24;
    if (encoding == wide || encoding == narrow) {
        const std::size_t unit = encoding == narrow ? 1 : capture.name_unit_bytes;
        return text_of(data, unit, size / unit);
    }
    if (data == nullptr || size <= head_bytes) {
        return "event";
    }
    const auto* bytes = static_cast<const std::uint8_t*>(data);
    const std::size_t unit = (bytes[head_bytes - 2] & 0x40U) != 0 ? 1 : 2;
    return text_of(bytes + head_bytes, unit, (size - head_bytes) / unit);
}

template <auto Function>
constexpr auto labels = [](Capture& capture, UINT encoding, const void* data, UINT size) {
    return as_given<Function>(capture, label_of(capture, encoding, data, size));
};

template <bool AsBits>
constexpr auto clears_unordered = [](Capture& capture, D3D12_GPU_DESCRIPTOR_HANDLE /*same_view*/,
                                     Handle view, ID3D12Resource* /*resource*/, const void* values,
                                     UINT count, const D3D12_RECT* rects) {
    ClearValue value;
    std::memcpy(&value, values, sizeof value);
    return as_given<&Player::clear_unordered>(capture, view_at(capture, view), value, AsBits,
                                              copy_of(rects, count));
};

void hook_commands(void* list) {
    BARRIER_COMMAND(list, DrawInstanced, as_given<&Player::draw>);
    BARRIER_COMMAND(list, DrawIndexedInstanced, as_given<&Player::draw_indexed>);
    BARRIER_COMMAND(list, Dispatch, as_given<&Player::dispatch>);
    BARRIER_COMMAND(list, ExecuteIndirect, as_given<&Player::indirect>);
    BARRIER_COMMAND(list, ExecuteBundle, as_given<&Player::bundle>);
    BARRIER_COMMAND(list, CopyBufferRegion, as_given<&Player::copy_buffer>);
    BARRIER_COMMAND(list, CopyResource, as_given<&Player::copy_resource>);
    BARRIER_COMMAND(list, BeginQuery, as_given<&Player::begin_query>);
    BARRIER_COMMAND(list, EndQuery, as_given<&Player::end_query>);
    BARRIER_COMMAND(list, ResolveQueryData, as_given<&Player::resolve_queries>);
    BARRIER_COMMAND(list, BeginEvent, labels<&Player::begin_label>);
    BARRIER_COMMAND(list, SetMarker, labels<&Player::insert_label>);
    BARRIER_COMMAND(list, EndEvent, as_given<&Player::end_label>);
    BARRIER_COMMAND(list, CopyTiles, is_unsupported);
    BARRIER_COMMAND(list, ClearUnorderedAccessViewUint, clears_unordered<true>);
    BARRIER_COMMAND(list, ClearUnorderedAccessViewFloat, clears_unordered<false>);
    BARRIER_COMMAND(list, ResourceBarrier,
                    [](Capture& capture, UINT count, const D3D12_RESOURCE_BARRIER* entries) {
                        return as_given<&Player::legacy_barriers>(capture, copy_of(entries, count));
                    });
    BARRIER_COMMAND(list, CopyTextureRegion,
                    [](Capture& capture, const D3D12_TEXTURE_COPY_LOCATION* to, UINT x, UINT y,
                       UINT z, const D3D12_TEXTURE_COPY_LOCATION* from, const D3D12_BOX* box) {
                        return as_given<&Player::copy_texture>(
                            capture, *to, std::bit_cast<Offset3>(Extent3{x, y, z}), *from,
                            copy_of(box));
                    });
    BARRIER_COMMAND(list, ResolveSubresource,
                    [](Capture& capture, ID3D12Resource* to, UINT to_index, ID3D12Resource* from,
                       UINT from_index, DXGI_FORMAT /*format*/) {
                        return as_given<&Player::resolve>(capture, to, to_index, Offset3{}, from,
                                                          from_index, std::nullopt);
                    });
    BARRIER_COMMAND(
        list, ClearRenderTargetView,
        [](Capture& capture, Handle view, const FLOAT* color, UINT count, const D3D12_RECT* rects) {
            return as_given<&Player::clear_color>(capture, view_at(capture, view),
                                                  Color{color[0], color[1], color[2], color[3]},
                                                  copy_of(rects, count));
        });
    BARRIER_COMMAND(list, ClearDepthStencilView,
                    [](Capture& capture, Handle view, D3D12_CLEAR_FLAGS flags, FLOAT depth,
                       UINT8 stencil, UINT count, const D3D12_RECT* rects) {
                        return as_given<&Player::clear_depth>(capture, view_at(capture, view),
                                                              flags, depth, stencil,
                                                              copy_of(rects, count));
                    });
    // Contents that are discarded in rectangles may as well stay.
    BARRIER_COMMAND(
        list, DiscardResource,
        [](Capture& capture, ID3D12Resource* resource, const D3D12_DISCARD_REGION* region) {
            const D3D12_DISCARD_REGION part =
                copy_of(region).value_or(D3D12_DISCARD_REGION{.NumSubresources = ~0U});
            return as_given<&Player::discard>(capture, resource, part.FirstSubresource,
                                              part.NumRects == 0 ? part.NumSubresources : 0);
        });
}

PassTarget pass_target(const Capture& capture, Handle view,
                       const D3D12_RENDER_PASS_BEGINNING_ACCESS& begin,
                       const D3D12_RENDER_PASS_ENDING_ACCESS& end) {
    const bool resolves = end.Type == D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_RESOLVE &&
                          end.Resolve.SubresourceCount != 0;
    return {
        view_at(capture, view),
        begin,
        end.Type,
        resolves ? end.Resolve.pDstResource : nullptr,
        copy_of(end.Resolve.pSubresourceParameters, resolves ? end.Resolve.SubresourceCount : 0),
        !resolves || end.Resolve.ResolveMode == D3D12_RESOLVE_MODE_AVERAGE};
}

constexpr auto begins_pass = [](Capture& capture, UINT count,
                                const D3D12_RENDER_PASS_RENDER_TARGET_DESC* given,
                                const D3D12_RENDER_PASS_DEPTH_STENCIL_DESC* tested,
                                D3D12_RENDER_PASS_FLAGS flags) {
    std::vector<PassTarget> colors;
    for (const D3D12_RENDER_PASS_RENDER_TARGET_DESC& color : std::span(given, count)) {
        colors.push_back(
            pass_target(capture, color.cpuDescriptor, color.BeginningAccess, color.EndingAccess));
    }
    const auto both = copy_of(tested).value_or(D3D12_RENDER_PASS_DEPTH_STENCIL_DESC{});
    return as_given<&Player::begin_pass>(
        capture, colors,
        pass_target(capture, both.cpuDescriptor, both.DepthBeginningAccess, both.DepthEndingAccess),
        pass_target(capture, both.cpuDescriptor, both.StencilBeginningAccess,
                    both.StencilEndingAccess),
        flags);
};

constexpr auto keeps_barrier_groups = [](Capture& capture, UINT32 count,
                                         const D3D12_BARRIER_GROUP* given) {
    capture.note_enhanced_barriers();
    std::vector<D3D12_BARRIER_GROUP> groups = copy_of(given, count);
    std::vector<std::shared_ptr<void>> owners;
    const auto own = [&](auto& entries, UINT32 size) {
        auto copied = std::make_shared<decltype(copy_of(entries, size))>(copy_of(entries, size));
        entries = copied->data();
        owners.push_back(std::move(copied));
    };
    for (D3D12_BARRIER_GROUP& group : groups) {
        group.Type == D3D12_BARRIER_TYPE_GLOBAL    ? own(group.pGlobalBarriers, group.NumBarriers)
        : group.Type == D3D12_BARRIER_TYPE_TEXTURE ? own(group.pTextureBarriers, group.NumBarriers)
                                                   : own(group.pBufferBarriers, group.NumBarriers);
    }
    return [groups, kept = std::move(owners)](Player& player) { player.enhanced_barriers(groups); };
};

void hook_version_1(void* list) {
    BARRIER_COMMAND(list, AtomicCopyBufferUINT, is_unsupported);
    BARRIER_COMMAND(list, AtomicCopyBufferUINT64, is_unsupported);
    BARRIER_SETTING(list, OMSetDepthBounds, [](Capture& /*capture*/, FLOAT least, FLOAT most) {
        return [=](Player& player) {
            player.settings.dynamic.min_depth_bounds = least;
            player.settings.dynamic.max_depth_bounds = most;
        };
    });
    BARRIER_SETTING(
        list, SetSamplePositions,
        [](Capture& /*capture*/, UINT samples, UINT /*pixels*/, const void* /*places*/) {
            return unknown_mode("SetSamplePositions", samples != 0);
        });
    BARRIER_COMMAND(list, ResolveSubresourceRegion,
                    [](Capture& /*capture*/, ID3D12Resource* to, UINT to_index, UINT x, UINT y,
                       ID3D12Resource* from, UINT from_index, const D3D12_RECT* rect,
                       DXGI_FORMAT /*format*/, D3D12_RESOLVE_MODE mode) {
                        return [=, area = copy_of(rect)](Player& player) {
                            if (mode != D3D12_RESOLVE_MODE_AVERAGE) {
                                unsupported("another mode than the average");
                            }
                            player.resolve(to, to_index, std::bit_cast<Offset3>(Extent3{x, y, 0}),
                                           from, from_index, area);
                        };
                    });
}

void hook_later_versions(void* list) {
    hook_version_1(interface_of<ID3D12GraphicsCommandList1>(list));
    BARRIER_COMMAND(interface_of<ID3D12GraphicsCommandList2>(list), WriteBufferImmediate,
                    [](Capture& /*capture*/, UINT count,
                       const D3D12_WRITEBUFFERIMMEDIATE_PARAMETER* words, const void* /*modes*/) {
                        return [given = copy_of(words, count)](Player& player) {
                            std::ranges::for_each(given, [&](const auto& word) {
                                player.write_word(word.Dest, word.Value);
                            });
                        };
                    });
    void* const list4 = interface_of<ID3D12GraphicsCommandList4>(list);
    BARRIER_COMMAND(list4, BeginRenderPass, begins_pass);
    BARRIER_COMMAND(list4, EndRenderPass, as_given<&Player::end_pass>);
    BARRIER_COMMAND(list4, InitializeMetaCommand, is_unsupported);
    BARRIER_COMMAND(list4, ExecuteMetaCommand, is_unsupported);
    BARRIER_COMMAND(list4, BuildRaytracingAccelerationStructure, is_unsupported);
    BARRIER_COMMAND(list4, EmitRaytracingAccelerationStructurePostbuildInfo, is_unsupported);
    BARRIER_COMMAND(list4, CopyRaytracingAccelerationStructure, is_unsupported);
    BARRIER_COMMAND(list4, DispatchRays, is_unsupported);
    void* const list5 = interface_of<ID3D12GraphicsCommandList5>(list);
    BARRIER_SETTING(list5, RSSetShadingRate,
                    [](Capture& /*capture*/, D3D12_SHADING_RATE rate, const void* /*combiners*/) {
                        return unknown_mode("RSSetShadingRate", rate != D3D12_SHADING_RATE_1X1);
                    });
    BARRIER_SETTING(list5, RSSetShadingRateImage, [](Capture& /*capture*/, ID3D12Resource* image) {
        return unknown_mode("RSSetShadingRateImage", image != nullptr);
    });
    BARRIER_COMMAND(interface_of<ID3D12GraphicsCommandList6>(list), DispatchMesh, is_unsupported);
    BARRIER_COMMAND(interface_of<ID3D12GraphicsCommandList7>(list), Barrier, keeps_barrier_groups);
    BARRIER_SETTING(interface_of<ID3D12GraphicsCommandList8>(list), OMSetFrontAndBackStencilRef,
                    [](Capture& /*capture*/, UINT front, UINT back) {
                        return [=](Player& player) {
                            player.settings.dynamic.stencil_front.reference = front;
                            unknown_mode("OMSetFrontAndBackStencilRef", front != back)(player);
                        };
                    });
    void* const list9 = interface_of<void>(list, list9_id);
    hook_call<&NewerList::RSSetDepthBias, "RSSetDepthBias", true>(list9, is_unsupported);
    hook_call<&NewerList::IASetIndexBufferStripCutValue, "IASetIndexBufferStripCutValue", true>(
        list9, is_unsupported);
    void* const list10 = interface_of<void>(list, list10_id);
    hook_call<&NewerList::SetProgram, "SetProgram", false>(
        list10, [](Capture& capture, const void* /*program*/) {
            return sets<&ListSettings::pipeline>(capture, nullptr);
        });
    hook_call<&NewerList::DispatchGraph, "DispatchGraph", true>(list10, is_unsupported);
}

#undef BARRIER_COMMAND
#undef BARRIER_SETTING

} // namespace

void start_list(ListState& list, ID3D12PipelineState* pipeline) {
    list.calls = {
        {"Reset", Site("", 0, ""), sets<&ListSettings::pipeline>(*list.capture, pipeline)}};
}

// Microsoft's runtime changes a list's table as the list opens and closes.
void hook_list(void* list) {
    hook_around<&List::Reset>(list, [](const platform::Caller& caller, auto call, void* self,
                                       ID3D12CommandAllocator* /*allocator*/,
                                       ID3D12PipelineState* pipeline) {
        const HRESULT result = call();
        observe<ListState>(self, caller, [&](ListState& state) {
            if (SUCCEEDED(result)) {
                start_list(state, pipeline);
            }
            hook_list(self);
        });
        return result;
    });
    hook_around<&List::Close>(list, [](const platform::Caller& caller, auto call, void* self) {
        const HRESULT result = call();
        observe<ListState>(self, caller, [&](ListState& /*state*/) { hook_list(self); });
        return result;
    });
    hook_names(list);
    hook_root_arguments(list);
    hook_settings(list);
    hook_commands(list);
    hook_later_versions(list);
}

} // namespace barrier::interposer
