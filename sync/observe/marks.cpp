#include "sync/observe/marks.h"

#include <fmt/core.h>

#include "format/formats.h"
#include "sync/observe/texels.h"
#include "sync/uses/pipelines.h"

namespace barrier::sync {
namespace {

class MarkReader {
public:
    MarkReader(const Objects& objects, const Suspects& suspects, bool is_robust,
               const Bindings& bindings)
        : objects_(objects), suspects_(suspects), is_robust_(is_robust), bindings_(bindings) {}

    /// The marks are those of one site and one element.
    void read(const AccessSite& site, std::span<const SiteMarks> marks) {
        const std::uint32_t element = marks.front().element;
        Touch touch{{.stage = site.stage,
                     .reads = site.reads,
                     .writes = site.writes,
                     .atomic = site.atomic}};
        ShaderPlace& place = touch.place.emplace(ShaderPlace{.file = site.file, .line = site.line});
        const auto set_access = [&](Access read) {
            touch.use.access = (site.reads ? read : Access::None) |
                               (site.writes ? Access::ShaderStorageWrite : Access::None);
        };
        if (site.addressing == Addressing::Address) {
            set_access(Access::ShaderStorageRead);
            read_addresses(touch, spans_of(site, marks, std::uint64_t{element} << 32U));
            return;
        }
        place.descriptor = {site.set, site.binding, element};
        const BindingLayout* layout = bound_layout(objects_, bindings_, site.set, site.binding);
        if (layout == nullptr || layout->type == DescriptorType::InlineUniformBlock) {
            return;
        }
        const auto descriptor =
            bound_descriptor(objects_, bindings_, site.set, site.binding, element);
        set_access(read_access(descriptor ? type_of(*descriptor, layout->type) : layout->type));
        if (descriptor && descriptor->view != ImageViewId::None) {
            read_view(touch, site, marks, *descriptor);
        } else if (descriptor && descriptor->buffer != BufferId::None) {
            read_buffer(touch, site, marks, *descriptor);
        } else if (!descriptor) {
            add_stray(HazardKind::InvalidDescriptor, touch,
                      element >= layout->count
                          ? fmt::format("the shader uses element {} of an array of {}", element,
                                        layout->count)
                          : "the shader uses a descriptor that was never written, or whose "
                            "resource is gone",
                      "write the descriptor before the submission, or mend the index");
        }
    }

    ShaderTouches found;

private:
    /// From `start` on.
    static Touch spans_of(const AccessSite& site, std::span<const SiteMarks> marks,
                          std::uint64_t start) {
        Touch spans;
        for (const Span piece : site.footprint) {
            for (const SiteMarks& each : marks) {
                each.for_each_run([&](Span run) {
                    spans.add_each(run, site.unit, {start + piece.begin, start + piece.end});
                });
            }
        }
        join_spans(spans.certain);
        return spans;
    }

    void add_stray(HazardKind kind, const Touch& touch, std::string cause, std::string_view fix,
                   bool is_warning = false) {
        found.strays.push_back({kind, touch.use, touch.place.value_or(ShaderPlace{}),
                                std::move(cause), fix, is_warning});
    }

    void read_buffer(Touch touch, const AccessSite& site, std::span<const SiteMarks> marks,
                     const Descriptor& bound) {
        if (site.addressing == Addressing::Descriptor) {
            return;
        }
        touch.use.buffer = bound.buffer;
        touch.use.layout = bound.layout;
        const std::uint64_t texel =
            site.addressing == Addressing::Texel ? format_info(bound.texel_format).block_bytes : 0;
        const Touch spans =
            spans_of(texel != 0 ? AccessSite{.footprint = {{0, texel}}, .unit = texel} : site,
                     marks, bound.offset);
        const Span range = span_of(bound).within({0, objects_.get(bound.buffer).size});
        const auto outside =
            std::ranges::find_if(spans.certain, [&](Span span) { return span.end > range.end; });
        if (outside != spans.certain.end()) {
            add_stray(HazardKind::OutOfBounds, touch,
                      fmt::format("the shader touches bytes {}-{} of a bound range of {}{}",
                                  std::max(outside->begin, range.end) - bound.offset,
                                  outside->end - 1 - bound.offset, range.size(),
                                  is_robust_ ? ", which only robustBufferAccess makes legal" : ""),
                      "bind a larger range, or mend the index", is_robust_);
        }
        if (suspects_.has(objects_, bound)) {
            for (const Span span : spans.certain) {
                touch.add(span.within(range));
            }
            for (const Span span : spans.possible) {
                touch.possible.push_back(span.within(range));
            }
            found.touches.push_back(std::move(touch));
        }
    }

    void read_addresses(const Touch& access, const Touch& spans) {
        std::map<BufferId, Touch> touches;
        std::optional<std::uint64_t> stray;
        const auto spread = [&](Span span, bool is_certain) {
            while (!span.empty()) {
                const Buffer* buffer = objects_.buffer_at(span.begin);
                if (buffer == nullptr) {
                    stray = is_certain && !stray ? span.begin : stray;
                    const auto next = objects_.addressed().upper_bound(span.begin);
                    span.begin = next != objects_.addressed().end() ? next->first : span.end;
                    continue;
                }
                const Span bytes{span.begin - buffer->address,
                                 std::min(span.end - buffer->address, buffer->size)};
                Touch& touch = touches.try_emplace(buffer->id, access).first->second;
                touch.use.buffer = buffer->id;
                (is_certain ? touch.certain : touch.possible).push_back(bytes);
                span.begin = buffer->address + bytes.end;
            }
        };
        std::ranges::for_each(spans.certain, [&](Span span) { spread(span, true); });
        std::ranges::for_each(spans.possible, [&](Span span) { spread(span, false); });
        for (auto& [buffer, touch] : touches) {
            if (suspects_.has(objects_, buffer, {0, objects_.get(buffer).size})) {
                found.touches.push_back(std::move(touch));
            }
        }
        if (stray) {
            add_stray_address(access, *stray);
        }
    }

    void add_stray_address(Touch access, std::uint64_t address) {
        std::string cause = fmt::format(
            "the shader goes through the address {:#x}, which lies in no buffer", address);
        const auto next = objects_.addressed().upper_bound(address);
        if (next != objects_.addressed().begin()) {
            const Buffer& before = objects_.get(std::prev(next)->second);
            // Further off, the buffer before it is only a neighbour by chance.
            if (address - before.address < 2 * before.size) {
                access.use.buffer = before.id;
                cause =
                    fmt::format("through an address, the shader touches byte {} of a buffer of {}",
                                address - before.address, before.size);
            }
        }
        add_stray(HazardKind::OutOfBounds, access, std::move(cause),
                  "mend the address or the index, or keep the buffer alive");
    }

    [[nodiscard]] const Sampler* sampler_of(const AccessSite& site, const Descriptor& image) const {
        if (!site.sampler) {
            return objects_.find(image.sampler);
        }
        const auto [set, binding, element] = *site.sampler;
        const auto descriptor = bound_descriptor(objects_, bindings_, set, binding, element);
        return descriptor ? objects_.find(descriptor->sampler) : nullptr;
    }

    void read_view(Touch touch, const AccessSite& site, std::span<const SiteMarks> marks,
                   const Descriptor& bound) {
        const bool is_suspect = suspects_.has(objects_, bound);
        if ((!is_suspect && site.element) || (!site.reads && !site.writes)) {
            return;
        }
        const Use view = view_use(objects_, bound.view, bound.layout);
        std::tie(touch.use.image, touch.use.range, touch.use.box, touch.use.layout) =
            std::tie(view.image, view.range, view.box, view.layout);
        touch.use.grade = Grade::Bounded;
        if (is_suspect && append_texel_touches(objects_, site, marks, objects_.get(bound.view),
                                               sampler_of(site, bound), touch, found.touches)) {
            // All of a view must be in the descriptor's layout, whichever texels are touched.
            touch.use.reads = touch.use.writes = touch.use.atomic = false;
            touch.use.caveat = Caveat::OtherData;
        }
        found.views.push_back(std::move(touch));
    }

    const Objects& objects_;
    const Suspects& suspects_;
    bool is_robust_;
    const Bindings& bindings_;
};

} // namespace

ShaderTouches touches_of(const Objects& objects, const Suspects& suspects, bool is_robust,
                         const Bindings& bindings, const ShaderMarks& marks) {
    MarkReader reader(objects, suspects, is_robust, bindings);
    for (auto first = marks.marks.begin(); first != marks.marks.end();) {
        const auto end = std::find_if(first, marks.marks.end(), [&](const SiteMarks& each) {
            return each.site != first->site || each.element != first->element;
        });
        reader.read(marks.shaders->sites.at(first->site), {first, end});
        first = end;
    }
    return std::move(reader.found);
}

} // namespace barrier::sync
