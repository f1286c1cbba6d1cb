#include "sync/observe/observed_refiner.h"

#include "format/formats.h"
#include "sync/hazards/binding_accesses.h"
#include "sync/observe/fetches.h"
#include "sync/observe/marks.h"

namespace barrier::sync {
namespace {

/// The spans that are kept to tell which of a shader's instructions made an access.
constexpr std::size_t most_remembered_spans = 1 << 20;

bool is_by_shader(const Use& use) {
    constexpr Access accesses = Access::UniformRead | Access::ShaderSampledRead |
                                Access::ShaderStorageRead | Access::ShaderStorageWrite;
    return any(use.access & accesses) && !only_orders(use.caveat);
}

bool is_fetch(const Use& use) {
    return any(use.stage & (Stage::DrawIndirect | Stage::IndexInput | Stage::VertexAttributeInput));
}

bool meets(const std::vector<Span>& spans, Span other) {
    return std::ranges::any_of(spans, [&](Span span) { return span.overlaps(other); });
}

class ObservedRefiner final : public Refiner {
public:
    struct Given {
        const Suspects& suspects;
        const Observations& observations;
        bool is_robust;
        bool is_isolated;
    };

    ObservedRefiner(const Given& given, const Objects& objects, const Tracker& tracker,
                    HazardLog& log)
        : given_(given), objects_(objects), tracker_(tracker), log_(log), bindings_(objects) {}

    std::span<const Use> refine(const Command& command, QueueId queue, const Origin& origin,
                                std::span<const Use> bound, bool& opaque) override {
        const Bindings* bindings = bindings_of(command.op);
        const ObservedCommand* observed =
            bindings != nullptr ? next(queue, origin.serial) : nullptr;
        uses_.clear();
        if (observed == nullptr || observed->shaders == nullptr) {
            return bound;
        }
        const std::string& obstacle = observed->shaders->shaders->obstacle;
        if (!obstacle.empty()) {
            log_.unanalyzed("its shaders were not observed: " + obstacle, {}, origin);
        }
        opaque = opaque && !obstacle.empty();
        ShaderTouches found =
            touches_of(objects_, given_.suspects, given_.is_robust, *bindings, *observed->shaders);
        for (const StrayAccess& stray : found.strays) {
            report_stray(stray, origin);
        }
        if (observed->fetched != nullptr) {
            append_fetch_touches(objects_, given_.suspects, std::get<Draw>(command.op),
                                 *observed->fetched, found.touches);
        }
        append_uses(objects_, found.touches, uses_);
        for (Touch& view : found.views) {
            uses_.push_back(view.use);
            found.touches.push_back(std::move(view));
        }
        if (given_.is_isolated) {
            const std::span<const Use> widened = bindings_.widen(command, uses_);
            uses_ = std::vector(widened.begin(), widened.end());
        }
        for (const Use& use : bound) {
            const bool is_known = is_by_shader(use) ? obstacle.empty()
                                                    : is_fetch(use) && observed->fetched != nullptr;
            if (!is_known || !given_.suspects.has(objects_, use)) {
                uses_.push_back(use);
            } else if (use.reads && use.caveat != Caveat::OtherData) {
                bound_reads_[resource_of(use)].assign(
                    use.image != ImageId::None ? all_bytes : span_of(use.bytes),
                    {origin.id, tracker_.queue(), use.stage});
            }
        }
        remember(origin.id, std::move(found.touches));
        return uses_;
    }

    void report(const Conflict& conflict) override {
        if (follows_a_bound_read(conflict)) {
            return;
        }
        const std::size_t before = log_.hazard_count();
        log_.on_conflict(conflict, tracker_);
        if (log_.hazard_count() != before) {
            const PastAccess& earlier = conflict.earlier;
            Hazard& hazard = log_.newest();
            hazard.earlier.shader = place_of(earlier.origin.id, conflict, earlier.writes);
            hazard.later.shader =
                place_of(conflict.origin.id, conflict, conflict.kind != HazardKind::ReadAfterWrite);
        }
    }

    void report(const Fault& given) override {
        Fault fault = given;
        if (fault.kind == HazardKind::UndefinedContents &&
            given_.suspects.has(objects_, *fault.use)) {
            const auto writes_it = [&](const Use& use) {
                return use.writes && resource_of(use) == fault.object;
            };
            if (fault.use->grade == Grade::Exact && std::ranges::any_of(uses_, writes_it)) {
                return;
            }
            // Reading what a shader happened to leave out is legal, and often padding.
            fault.is_warning = true;
        }
        const std::size_t before = log_.hazard_count();
        log_.on_fault(fault);
        if (log_.hazard_count() != before && fault.use != nullptr) {
            Hazard& hazard = log_.newest();
            hazard.later.shader = place_where(fault.later.id, [&](const Touch& touch) {
                return resource_of(touch.use) == fault.object;
            });
            hazard.rests_on_binding = hazard.rests_on_binding && !hazard.later.shader;
        }
    }

private:
    /// A read that a binding allowed, and that observation has taken away.
    struct BoundRead {
        StepId id{};
        QueueIndex queue = 0;
        Stage stage{};
        bool operator==(const BoundRead&) const = default;
    };

    const ObservedCommand* next(QueueId queue, std::uint64_t serial) {
        if (const std::pair submission(queue, serial); submission != submission_) {
            submission_ = submission;
            const auto found = given_.observations.submissions.find(submission);
            rest_ = found != given_.observations.submissions.end()
                        ? found->second
                        : std::span<const ObservedCommand>();
            std::erase_if(bound_reads_, [&](const auto& entry) {
                return objects_.find_record(entry.first) == nullptr;
            });
        }
        const ObservedCommand* command = rest_.empty() ? nullptr : &rest_.front();
        rest_ = rest_.subspan(rest_.empty() ? 0 : 1);
        return command;
    }

    void report_stray(const StrayAccess& stray, const Origin& origin) {
        const std::size_t before = log_.hazard_count();
        log_.on_fault({.kind = stray.kind,
                       .object = object_id(stray.use.buffer),
                       .later = origin,
                       .use = &stray.use,
                       .cause = stray.cause,
                       .fix = stray.fix,
                       .is_warning = stray.is_warning});
        if (log_.hazard_count() != before) {
            log_.newest().later.shader = stray.place;
        }
    }

    static Span bytes_of(const Conflict& conflict) {
        const std::uint64_t start = conflict.resource.placement.begin;
        return conflict.resource.is_image
                   ? all_bytes
                   : Span{conflict.span.begin - start, conflict.span.end - start};
    }

    /// A write needs no more than order after a read that saw the write before. That is as right
    /// for the bytes that the shader happened not to read.
    [[nodiscard]] bool follows_a_bound_read(const Conflict& conflict) const {
        const auto reads = bound_reads_.find(conflict.resource.id);
        if (conflict.kind != HazardKind::WriteAfterWrite || conflict.cell == nullptr ||
            !conflict.ordering.ordered || conflict.ordering.safe || reads == bound_reads_.end()) {
            return false;
        }
        const QueueGuarantees& guarantees = tracker_.present_guarantees();
        const LaterAccess later{tracker_.queue(), named_stages(conflict.later.stage),
                                conflict.later.access};
        bool follows = any(guarantees.source_for(conflict.earlier, tracker_.queue()));
        reads->second.for_each_part(bytes_of(conflict), [&](Span /*part*/, const BoundRead* read) {
            follows = follows && read != nullptr && read->id > conflict.earlier.origin.id &&
                      guarantees
                          .judge({.time = raw(read->id),
                                  .queue = read->queue,
                                  .stage = named_stages(read->stage)},
                                 later)
                          .safe;
        });
        return follows;
    }

    void remember(StepId id, std::vector<Touch> touches) {
        std::erase_if(touches, [](const Touch& touch) { return !touch.place; });
        const auto weight = [](std::vector<Touch>& all) {
            constexpr std::size_t spans_per_touch = 16; // what a touch itself weighs
            std::size_t spans = 0;
            for (Touch& touch : all) {
                touch.possible = {};
                spans += spans_per_touch + touch.certain.size();
            }
            return spans;
        };
        if (touches.empty()) {
            return;
        }
        while (remembered_spans_ > most_remembered_spans) {
            remembered_spans_ -= weight(recent_.begin()->second);
            recent_.erase(recent_.begin());
        }
        remembered_spans_ += weight(touches);
        recent_.emplace(id, std::move(touches));
    }

    template <class F>
    [[nodiscard]] std::optional<ShaderPlace> place_where(StepId id, F fits) const {
        const auto step = recent_.find(id);
        if (step == recent_.end()) {
            return std::nullopt;
        }
        const auto touch = std::ranges::find_if(step->second, fits);
        return touch != step->second.end() ? touch->place : std::nullopt;
    }

    /// A texel that both sides of the conflict touch, as a Touch of this mip numbers it.
    [[nodiscard]] Span shared_texel(const Conflict& conflict, std::uint32_t mip) const {
        const Extent3 size =
            mip_extent(objects_.get(static_cast<ImageId>(conflict.resource.id)), mip);
        const auto start = [&](std::int32_t Offset3::*axis) -> std::uint64_t {
            return std::max(conflict.earlier.box.from.*axis, conflict.later.box.from.*axis);
        };
        const std::uint64_t at =
            (start(&Offset3::z) * size.height + start(&Offset3::y)) * size.width +
            start(&Offset3::x);
        return {at, at + 1};
    }

    [[nodiscard]] std::optional<ShaderPlace> place_of(StepId id, const Conflict& conflict,
                                                      bool writes) const {
        const auto is_of_kind = [&](const Touch& touch) {
            return resource_of(touch.use) == conflict.resource.id &&
                   touch.use.caveat == Caveat::None &&
                   (writes ? touch.use.writes : touch.use.reads);
        };
        const auto place = place_where(id, [&](const Touch& touch) {
            if (!is_of_kind(touch) || !conflict.resource.is_image) {
                return is_of_kind(touch) && meets(touch.certain, bytes_of(conflict));
            }
            bool is_there = false;
            conflict.resource.for_each_span(
                touch.use, [&](Span span) { is_there |= span.overlaps(conflict.span); });
            return is_there &&
                   (touch.use.grade == Grade::Bounded ||
                    meets(touch.certain, shared_texel(conflict, touch.use.range.first_mip)));
        });
        return place ? place : place_where(id, is_of_kind);
    }

    Given given_;
    const Objects& objects_;
    const Tracker& tracker_;
    HazardLog& log_;
    BindingAccesses bindings_;
    std::pair<QueueId, std::uint64_t> submission_;
    std::span<const ObservedCommand> rest_;
    std::vector<Use> uses_;
    std::unordered_map<ObjectId, RangeMap<BoundRead>> bound_reads_;
    std::map<StepId, std::vector<Touch>> recent_;
    std::size_t remembered_spans_ = 0;
};

} // namespace

MakeRefiner observed_refiner(const TraceInfo& info, const Suspects& suspects,
                             const Observations& observations) {
    const ObservedRefiner::Given given{suspects, observations,
                                       std::ranges::count(info.features, "robustBufferAccess") != 0,
                                       info.contract == Contract::Isolated};
    return [given](const Objects& objects, const Tracker& tracker, HazardLog& log) {
        return std::make_unique<ObservedRefiner>(given, objects, tracker, log);
    };
}

} // namespace barrier::sync
