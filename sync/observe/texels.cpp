#include "sync/observe/texels.h"

#include <cmath>

#include "format/formats.h"

namespace barrier::sync {
namespace {

/// Along one axis.
struct Reach {
    Span certain;
    std::vector<Span> possible;
};

/// `run` counts texels of the base mip in one of the three zones. A filter takes `border` more.
Reach reach_of(Span run, std::uint64_t base, std::uint64_t size, SamplerAddressMode mode,
               std::uint64_t border) {
    const std::uint64_t zone = run.begin / base;
    run = {run.begin - zone * base, run.end - zone * base};
    const bool repeats = mode == SamplerAddressMode::Repeat;
    if (zone != 1 && !repeats) {
        const Span edge = zone == 0 ? Span{0, 1} : Span{size - 1, size};
        const bool clamps = mode == SamplerAddressMode::ClampToEdge;
        return {clamps ? edge : Span{}, {clamps || border != 0 ? edge : Span{}}};
    }
    // A texel of the base mip may straddle two of a smaller one.
    const Span certain{((run.begin + 1) * size - 1) / base, (run.end - 1) * size / base + 1};
    const Span met{run.begin * size / base, (run.end * size + base - 1) / base};
    Reach reach{certain,
                {{met.begin - std::min(met.begin, border), std::min(met.end + border, size)}}};
    if (repeats && border != 0 && (met.begin == 0 || met.end == size)) {
        reach.possible.push_back(met.begin == 0 ? Span{size - 1, size} : Span{0, 1});
    }
    return reach;
}

bool is_mirrored(SamplerAddressMode mode) {
    return mode != SamplerAddressMode::Repeat && mode != SamplerAddressMode::ClampToEdge &&
           mode != SamplerAddressMode::ClampToBorder;
}

class ViewTexels {
public:
    ViewTexels(const Image& image, const ImageView& view, const Touch& whole)
        : image_(image), view_(view), whole_(whole),
          has_depth_(view.type == ImageViewType::Type3D) {}

    void add_texels(const SiteMarks& marks) {
        const std::uint32_t mip = marks.level / SiteMarks::levels_per_mip;
        const auto [y, z] = split(marks.row);
        if (mip >= view_.range.mips) {
            return;
        }
        const Extent3 size = size_of(mip);
        if (y < size.height && z < (has_depth_ ? size.depth : view_.range.layers)) {
            marks.for_each_run([&, row = y, slice = z](Span run) {
                add(mip, run.within({0, size.width}), row, slice, true);
            });
        }
    }

    void add_samples(const SiteMarks& marks, const AccessSite& site, const Sampler& sampler) {
        const bool is_chosen = site.level != LevelSource::Base;
        float level = is_chosen ? static_cast<float>(marks.level) / SiteMarks::levels_per_mip : 0;
        if (site.level == LevelSource::Explicit) {
            level = std::max(std::min(level, sampler.max_lod), sampler.min_lod);
        }
        const auto last = static_cast<float>(view_.range.mips - 1);
        level = level > 0 ? std::min(level, last) : 0;
        const auto nearest = static_cast<std::uint32_t>(std::ceil(level + 0.5F) - 1);
        add_samples(marks, site, sampler, nearest, true);
        if (sampler.mipmap_mode == SamplerMipmapMode::Linear && level != std::floor(level)) {
            const auto below = static_cast<std::uint32_t>(level);
            add_samples(marks, site, sampler, below == nearest ? below + 1 : below, false);
        }
    }

    void move_into(std::vector<Touch>& touches) {
        for (auto& [subresource, touch] : touches_) {
            touches.push_back(std::move(touch));
        }
    }

private:
    static std::pair<std::uint32_t, std::uint32_t> split(std::uint32_t row) {
        return {row & ((1U << SiteMarks::y_bits) - 1), row >> SiteMarks::y_bits};
    }

    [[nodiscard]] Extent3 size_of(std::uint32_t mip) const {
        return mip_extent(image_, view_.range.first_mip + mip);
    }

    void add_samples(const SiteMarks& marks, const AccessSite& site, const Sampler& sampler,
                     std::uint32_t mip, bool is_certain) {
        const Extent3 base = size_of(0);
        const Extent3 size = size_of(mip);
        const bool filters = site.gathers || sampler.mag_filter != Filter::Nearest ||
                             sampler.min_filter != Filter::Nearest;
        const bool stretches = sampler.max_anisotropy > 1 && site.level == LevelSource::Queried;
        const std::uint64_t border =
            stretches ? static_cast<std::uint64_t>(std::min(sampler.max_anisotropy, 16.0F)) + 1
                      : (filters ? 1 : 0);
        const auto [y, z] = split(marks.row);
        const bool is_line =
            view_.type == ImageViewType::Type1D || view_.type == ImageViewType::Type1DArray;
        const auto only = [](std::uint64_t at) { return Reach{{at, at + 1}, {{at, at + 1}}}; };
        const Reach rows =
            is_line ? only(0)
                    : reach_of({y, y + 1}, base.height, size.height, sampler.address_v, border);
        const Reach slices =
            has_depth_ ? reach_of({z, z + 1}, base.depth, size.depth, sampler.address_w, border)
                       : only(std::min(z, view_.range.layers - 1));
        marks.for_each_run([&](Span run) {
            for (std::uint64_t zone = 0; zone < 3; ++zone) {
                const Span part = run.within({zone * base.width, (zone + 1) * base.width});
                if (part.empty()) {
                    continue;
                }
                const Reach columns =
                    reach_of(part, base.width, size.width, sampler.address_u, border);
                add_box(mip, {{columns.certain}, {rows.certain}, {slices.certain}}, is_certain);
                add_box(mip, {columns.possible, rows.possible, slices.possible}, false);
            }
        });
    }

    struct Axes {
        std::vector<Span> columns;
        std::vector<Span> rows;
        std::vector<Span> slices;
    };

    void add_box(std::uint32_t mip, const Axes& axes, bool is_certain) {
        for (const Span slices : axes.slices) {
            for (const Span rows : axes.rows) {
                for (std::uint64_t z = slices.begin; z < slices.end; ++z) {
                    for (std::uint64_t y = rows.begin; y < rows.end; ++y) {
                        for (const Span columns : axes.columns) {
                            add(mip, columns, y, z, is_certain);
                        }
                    }
                }
            }
        }
    }

    /// `z` counts the view's layers, or the slices of a 3D view.
    void add(std::uint32_t mip, Span columns, std::uint64_t y, std::uint64_t z, bool is_certain) {
        if (columns.empty()) {
            return;
        }
        const bool is_volume = image_.type == ImageType::Type3D;
        z += has_depth_ ? 0 : view_.range.first_layer;
        const auto layer = static_cast<std::uint32_t>(is_volume ? 0 : z);
        const auto [entry, is_new] = touches_.try_emplace({mip, layer}, whole_);
        Touch& touch = entry->second;
        if (is_new) {
            touch.use.box = {};
            touch.use.range = {whole_.use.range.aspects, view_.range.first_mip + mip, 1, layer, 1};
        }
        const Extent3 size = size_of(mip);
        const std::uint64_t start = ((is_volume ? z : 0) * size.height + y) * size.width;
        const Span texels{start + columns.begin, start + columns.end};
        if (is_certain) {
            touch.add(texels);
        } else {
            touch.possible.push_back(texels);
        }
    }

    const Image& image_;
    const ImageView& view_;
    const Touch& whole_;
    bool has_depth_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Touch> touches_;
};

bool can_follow(const AccessSite& site, const ImageView& view, const Sampler* sampler) {
    if (sampler == nullptr || sampler->unnormalized || is_mirrored(sampler->address_u) ||
        is_mirrored(sampler->address_v) || is_mirrored(sampler->address_w)) {
        return false;
    }
    return view.range.mips == 1 || site.level == LevelSource::Base ||
           site.level == LevelSource::Queried ||
           (site.level == LevelSource::Explicit && sampler->lod_bias == 0);
}

} // namespace

bool append_texel_touches(const Objects& objects, const AccessSite& site,
                          std::span<const SiteMarks> marks, const ImageView& view,
                          const Sampler* sampler, const Touch& whole, std::vector<Touch>& touches) {
    const Image& image = objects.get(view.image);
    const FormatInfo& format = format_info(image.format);
    const bool samples = site.addressing == Addressing::Sample;
    if (site.addressing == Addressing::Descriptor || !format.planes.empty() ||
        format.block != format_info(view.format).block ||
        (samples && !can_follow(site, view, sampler))) {
        return false;
    }
    ViewTexels texels(image, view, whole);
    for (const SiteMarks& each : marks) {
        if (samples) {
            texels.add_samples(each, site, *sampler);
        } else {
            texels.add_texels(each);
        }
    }
    texels.move_into(touches);
    return true;
}

} // namespace barrier::sync
