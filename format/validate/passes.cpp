// Passes, and what may stand where in a submission.
#include <algorithm>
#include <bit>
#include <set>

#include "format/commands.h"
#include "format/validate/support.h"

namespace barrier::validation {
namespace {

/// Narrows the shape to the view, and returns the view's sample count.
std::uint32_t fit_view(PassShape& shape, ImageViewId id, Aspect aspects, const Objects& objects) {
    const ImageView& view = objects.get(id);
    const Image& image = objects.get(view.image);
    if (!any(aspects_of(view.format) & aspects) || format_info(view.format).compressed) {
        reject("{} can't be a {} attachment in format {}", named(image), to_string(aspects),
               to_string(view.format));
    }
    const Extent3 size = mip_extent(image, view.range.first_mip, view.range.aspects);
    shape.width = std::min(shape.width, size.width);
    shape.height = std::min(shape.height, size.height);
    shape.layers = std::min(shape.layers, std::max(view.range.layers, size.depth));
    return image.samples;
}

void fit_attachment(PassShape& shape, const Attachment& attachment, Aspect aspects,
                    const Objects& objects) {
    if (attachment.view == ImageViewId::None) {
        return;
    }
    const std::uint32_t samples = fit_view(shape, attachment.view, aspects, objects);
    require(shape.samples == 0 || shape.samples == samples,
            "the pass's attachments differ in their sample counts");
    shape.samples = samples;
    if (attachment.resolve_view != ImageViewId::None) {
        require(fit_view(shape, attachment.resolve_view, aspects, objects) == 1,
                "the pass resolves into a multisampled image");
    }
}

void require_inside(const PassShape& shape, Rect rect, std::uint64_t layers, const char* what) {
    if (rect.x < 0 || rect.y < 0 || !fits(rect.x, rect.width, shape.width) ||
        !fits(rect.y, rect.height, shape.height)) {
        reject("{} of {}x{} at {},{} reaches outside the attachments' {}x{}", what, rect.width,
               rect.height, rect.x, rect.y, shape.width, shape.height);
    }
    if (layers > shape.layers) {
        reject("{} needs {} layers, and the attachments have {}", what, layers, shape.layers);
    }
}

/// Follows the commands of one submission.
class Sequence {
public:
    Sequence(QueueKind queue, const Objects& objects) : queue_(queue), objects_(objects) {}

    void add(const BeginPass& pass) {
        shape_ = validate_pass(pass, objects_);
        pass_ = &pass;
        checked_state_ = RenderStateId::None;
    }

    void add(const EndPass& /*end*/) { pass_ = nullptr; }

    void add(const Draw& draw) {
        if (draw.state == checked_state_) {
            return;
        }
        const RenderState& state = objects_.get(draw.state);
        if (shape_.samples != 0 && state.samples != shape_.samples && !state.rasterizer_discard) {
            reject("the draw's sample count is {}, and its pass's is {}", state.samples,
                   shape_.samples);
        }
        checked_state_ = draw.state;
    }

    void add(const ClearAttachments& clear) {
        for (const AttachmentClear& attachment : clear.attachments) {
            if (any(attachment.aspects & Aspect::Color) &&
                attachment.color_index >= pass_->colors.size()) {
                reject("it clears colour attachment {}, and the pass has {}",
                       attachment.color_index, pass_->colors.size());
            }
        }
        for (const ClearRect& rect : clear.rects) {
            require_inside(shape_, rect.rect, std::uint64_t{rect.first_layer} + rect.layers,
                           "the clear");
        }
    }

    void add(const BeginQuery& begin) {
        require(queries_.emplace(begin.pool, begin.query).second, "the query has already begun");
    }

    void add(const EndQuery& end) {
        require(queries_.erase({end.pool, end.query}) == 1, "a query ends that has not begun");
    }

    void take(const Command& command) {
        const CommandTraits& row = traits(command.op);
        if (row.place == (pass_ == nullptr ? PassPlace::Inside : PassPlace::Outside)) {
            reject("the {} is {} a pass", row.name, pass_ == nullptr ? "outside" : "inside");
        }
        if (queue_ > row.least_queue) {
            reject("the {} can't run on a {} queue", row.name,
                   queue_ == QueueKind::Compute ? "compute" : "transfer");
        }
        std::visit(
            [&](const auto& op) {
                if constexpr (requires { this->add(op); }) {
                    add(op);
                }
            },
            command.op);
    }

    void finish() const {
        require(pass_ == nullptr, "the submission ends inside a pass");
        require(queries_.empty(), "the submission ends inside a query");
    }

private:
    QueueKind queue_;
    const Objects& objects_;
    const BeginPass* pass_ = nullptr;
    PassShape shape_;
    RenderStateId checked_state_ = RenderStateId::None;
    std::set<std::pair<QueryPoolId, std::uint32_t>> queries_;
};

} // namespace

PassShape validate_pass(const BeginPass& pass, const Objects& objects) {
    require_at_most(pass.colors.size(), limits::color_attachments, "the colour attachment count");
    require_at_most(pass.inputs.size(), limits::input_attachments, "the input attachment count");
    require(pass.subpass >= -1, "the subpass index is below -1");
    require(pass.depth.view == pass.stencil.view || pass.depth.view == ImageViewId::None ||
                pass.stencil.view == ImageViewId::None,
            "the pass's depth and stencil attachments are different views");
    PassShape shape;
    for (const Attachment& color : pass.colors) {
        fit_attachment(shape, color, Aspect::Color, objects);
    }
    fit_attachment(shape, pass.depth, Aspect::Depth | Aspect::Stencil, objects);
    fit_attachment(shape, pass.stencil, Aspect::Depth | Aspect::Stencil, objects);
    if (pass.rates != ImageViewId::None) {
        require(need(objects, pass.rates, "its shading rates").format == Format::R8Uint &&
                    std::has_single_bit(pass.rate_width) && std::has_single_bit(pass.rate_height),
                "its shading rates must be R8Uint, for tiles whose sides are powers of two");
    }
    const std::uint32_t layers = pass.view_mask != 0 ? std::bit_width(pass.view_mask) : pass.layers;
    require_inside(shape, pass.area, layers, "the pass's area");
    return shape;
}

void validate_submission(const Submission& submission, const Objects& objects) {
    std::uint64_t position = 0;
    try {
        for (const auto* ops : {&submission.waits, &submission.signals}) {
            for (const SemaphoreOp& op : *ops) {
                need(objects, op.semaphore, "a semaphore");
            }
        }
        std::uint64_t commands = 0;
        std::uint64_t repeated = 0;
        std::set<CommandListId> named;
        for (const CommandListId list : submission.lists) {
            const std::size_t count = need(objects, list, "a command list").commands.size();
            commands += count;
            repeated += named.insert(list).second ? 0 : count;
        }
        require_at_most(repeated, limits::repeated_commands,
                        "its count of commands from lists that it repeats");
        require_at_most(commands, limits::submission_commands, "its command count");
        Sequence sequence(need(objects, submission.queue, "its queue").kind, objects);
        for_each_command(objects, submission, [&](const Command& command) {
            ++position;
            sequence.take(command);
        });
        sequence.finish();
    } catch (const BadInput& error) {
        reject("submission {}{}: {}", submission.serial,
               position == 0 ? "" : fmt::format(", command {}", position), error.what());
    }
}

} // namespace barrier::validation
