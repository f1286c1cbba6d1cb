#include "capture/recorder/internal/lowering.h"

#include <algorithm>

#include "format/commands.h"
#include "format/formats.h"

namespace barrier::recording {
namespace {

/// A long command buffer is written in pieces of about this many commands.
constexpr std::size_t list_commands = 2048;

Dependency transition(Scope source, Scope destination, Layout from, Layout to) {
    Dependency dependency = between(source, destination);
    dependency.old_layout = from;
    dependency.new_layout = to;
    return dependency;
}

Offset3 far_corner(const Image& image, std::uint32_t mip) {
    const Extent3 size = mip_extent(image, mip);
    return {static_cast<std::int32_t>(size.width), static_cast<std::int32_t>(size.height),
            static_cast<std::int32_t>(size.depth)};
}

} // namespace

Layout binding_layout(Usage usage) {
    return usage == Usage::Storage          ? Layout::ReadWrite
           : any(usage & Usage::ShaderRead) ? Layout::ShaderReadOnly
                                            : Layout::Undefined;
}

Lowering::Lowering(Device& device, Device::QueueState& queue, std::uint64_t serial,
                   const Site& site)
    : device_(device), rules_(device.rules()),
      queue_(queue), submission_{.queue = queue.id, .serial = serial, .site = device.id_of(site)} {}

void Lowering::touch(Resource& resource) {
    if (resource.last_serial == submission_.serial) {
        return;
    }
    touched_.push_back(&resource);
    resource.last_serial = submission_.serial;
    resource.used = {};
    if (rules_.contract() == Contract::Isolated) {
        for (Part& part : resource.parts) {
            part.unordered = {};
        }
    }
    std::erase_if(resource.last_work, [&](const Fence& work) { return work.queue == queue_.id; });
    resource.last_work.push_back({queue_.id, submission_.serial});
    if (resource.image.presentable && !std::exchange(resource.acquired, true)) {
        acquire(resource);
    }
}

void Lowering::acquire(Resource& image) {
    const SemaphoreId semaphore = device_.define(Semaphore{.name = "acquire"});
    device_.builder().write(Acquire{image.image.id, semaphore, submission_.site});
    submission_.waits.push_back({semaphore});
    short_lived_.push_back(semaphore);
    if (rules_.contract() != Contract::Isolated) {
        return;
    }
    // There a first barrier needs no source, so something else must chain it to the wait.
    Dependency start = between({Stage::AllCommands}, everything);
    if (image.parts.front().layout == Layout::Present &&
        rules_.acquired_layout() != Layout::Present) {
        start.old_layout = Layout::Present;
        start.new_layout = rules_.acquired_layout();
        start = image.covered_by(start, image.whole);
        follow(start);
    }
    prologue_.push_back(start);
}

Resource* Lowering::touch(const Dependency& dependency) {
    Resource* resource = device_.resource_of(dependency);
    if (resource != nullptr) {
        touch(*resource);
    }
    return resource;
}

void Lowering::emit(Barrier barrier) {
    ++stretch_;
    for (Dependency& dependency : barrier.dependencies) {
        if (dependency.image == ImageId::None) {
            add_ray_tracing(dependency, barrier.dialect, device_.objects().find(dependency.buffer));
        }
    }
    push(std::move(barrier));
}

void Lowering::follow(const Dependency& dependency) {
    Resource* resource = touch(dependency);
    if (resource == nullptr) {
        return;
    }
    resource->for_each_part(dependency.range, [&](Part& part, const ImageRange&) {
        part.unordered = {};
        if (is_transition(dependency)) {
            part.layout = dependency.new_layout;
            part.permits = permitted_by(part.layout);
        }
    });
}

void Lowering::before(const Dependency& dependency) {
    ++stretch_;
    append_merged(before_, dependency);
    follow(dependency);
}

void Lowering::after(const Dependency& dependency) { append_merged(after_, dependency); }

void Lowering::order_for_free(const ResourceUse& need, Usage copies) {
    constexpr Usage attachments = Usage::Color | Usage::DepthRead | Usage::DepthWrite;
    const Usage family = any(need.usage & attachments) ? attachments : copies;
    need.resource->for_each_part(need.range, [&](Part& part, const ImageRange& range) {
        const Usage earlier = part.unordered & family;
        if (any(need.usage & family) && any(earlier) &&
            (earlier | need.usage) != Usage::DepthRead && has_all(part.permits, need.usage)) {
            const Dependency order =
                transition(scope_of(earlier, queue()), scope_of(need.usage, queue()), part.layout,
                           part.layout);
            before(need.resource->covered_by(order, range));
        }
        part.unordered |= need.usage;
    });
}

void Lowering::note(const sync::Breach& breach, Dialect dialect, const Resource& resource,
                    const Part& part, const ImageRange& range) {
    Dependency noted = sync::as_note(breach);
    noted.old_layout = noted.new_layout = part.layout;
    append_merged(notes_[dialect], resource.covered_by(noted, range));
}

Layout Lowering::settle(const ResourceUse& need) {
    if (!need.resource->is_image()) {
        return Layout::Undefined;
    }
    const Layout natural = layout_for(need.usage);
    std::optional<Layout> common;
    std::optional<Layout> forbidding;
    bool mixed = false;
    bool awaits_resolve = need.target == Target::Resolved;
    need.resource->for_each_part(need.range, [&](const Part& part, const ImageRange&) {
        mixed = mixed || (common && common != part.layout);
        common = part.layout;
        forbidding = has_all(part.permits, need.usage) ? forbidding : part.layout;
        awaits_resolve = awaits_resolve && any(part.permits & Usage::ResolveDst);
    });
    if (forbidding && !awaits_resolve) {
        return forbidding == natural ? Layout::General : natural;
    }
    if (mixed || forbidding) {
        borrow(need, natural);
        return natural;
    }
    return common.value_or(natural);
}

// A command names one layout for a whole view, and a pass resolves in the attachment layout. Where
// the dialect allows otherwise, the parts take that layout for the command and then go back.
void Lowering::borrow(const ResourceUse& need, Layout layout) {
    const Scope during = scope_of(need.usage, queue());
    need.resource->for_each_part(need.range, [&](Part& part, const ImageRange& range) {
        if (part.layout == layout) {
            return;
        }
        // The source has no access, so a write that the user's barriers missed is still a hazard.
        const Scope outside = scope_of(part.permits, queue());
        const Scope reads{during.stages | (need.target == Target::None ? outside.stages : Stage{}),
                          during.access};
        borrowed_.emplace_back(&part, part);
        after(need.resource->covered_by(transition(reads, outside, layout, part.layout), range));
        before(need.resource->covered_by(transition({outside.stages}, reads, part.layout, layout),
                                         range));
    });
}

Layout Lowering::use(const ResourceUse& need) {
    touch(*need.resource);
    return rules_.use(*this, need);
}

void Lowering::close_command() {
    ++stretch_;
    const auto put_first = [&](std::vector<Dependency>& dependencies, Dialect dialect) {
        const CallSiteId site = anchor_ < commands_.size() ? commands_[anchor_].site : site_;
        commands_.insert(
            commands_.begin() + static_cast<std::ptrdiff_t>(anchor_),
            {Barrier{std::exchange(dependencies, {}), dialect, BarrierOrigin::Engine}, site});
    };
    if (!before_.empty()) {
        put_first(before_, rules_.dialect());
    }
    for (auto& [dialect, notes] : notes_) {
        put_first(notes, dialect);
    }
    notes_.clear();
    if (!after_.empty()) {
        for (const Dependency& dependency : after_) {
            follow(dependency);
        }
        emit({std::exchange(after_, {}), rules_.dialect(), BarrierOrigin::Engine});
        for (; !borrowed_.empty(); borrowed_.pop_back()) {
            *borrowed_.back().first = borrowed_.back().second;
        }
    }
    anchor_ = commands_.size();
}

BindGroupId Lowering::group_id(Group& group) {
    const std::pair now{submission_.serial, stretch_};
    if (std::exchange(group.followed, now) == now) {
        return group.shared.id;
    }
    for (const auto& [need, index] : group.needs) {
        const Layout layout = use(need);
        if (std::exchange(group.shared.value.descriptors[index].layout, layout) != layout) {
            group.shared.id = {};
            group.shared.epoch = 0;
        }
    }
    return device_.id_of(group.shared);
}

void Lowering::lower(const Work& work, const Recording& recording) {
    const PipelineData& pipeline = *work.pipeline;
    const std::uint8_t* constants = recording.constants.data() + work.first_constant;
    Bindings bindings{.pipeline = pipeline.id,
                      .groups = std::vector<BindGroupId>(pipeline.sets.size()),
                      .constants = {constants, constants + pipeline.constant_bytes}};
    for (std::size_t index = 0; index < pipeline.sets.size(); ++index) {
        if (Group* group = recording.groups[work.first_group + index]) {
            bindings.groups[index] = group_id(*group);
        }
    }
    const Indirect indirect = work.indirect == nullptr ? Indirect{} : *work.indirect;
    for (const BufferId buffer : {indirect.buffer, indirect.count_buffer}) {
        if (buffer != BufferId::None) {
            use({device_.get(buffer).get(), Usage::Indirect});
        }
    }
    if (pipeline.follows_addresses) {
        rules_.follow_addresses(*this);
    }
    if (pipeline.kind == PipelineKind::Compute) {
        push(Dispatch{std::move(bindings), work.size, {}, indirect});
        return;
    }
    if (pipeline.kind == PipelineKind::RayTracing) {
        for (const ShaderTable& table : *work.tables) {
            if (table.records.buffer != BufferId::None) {
                use({device_.get(table.records.buffer).get(), Usage::NonPixelRead});
            }
        }
        push(TraceRays{std::move(bindings), *work.tables, work.size, indirect});
        return;
    }
    if (pipeline.kind == PipelineKind::Mesh) {
        push(Draw{.bindings = std::move(bindings),
                  .state = pipeline.state.id,
                  .dynamic = device_.id_of(*work.dynamic),
                  .indirect = indirect,
                  .groups = work.size});
        return;
    }
    for (const VertexBinding& input : pipeline.state.vertex_bindings) {
        use({work.mesh->vertices[input.binding], Usage::Vertices});
    }
    if (work.indexed) {
        use({work.mesh->indices, Usage::Indices});
    }
    push(Draw{std::move(bindings), pipeline.state.id, device_.id_of(*work.dynamic),
              work.mesh == nullptr ? GeometryId::None : device_.id_of(work.mesh->shared),
              work.indexed, work.size.width, work.first, work.size.height, work.first_instance,
              work.vertex_offset, indirect});
}

void Lowering::lower(BeginPass& pass, const std::vector<ResourceUse>& needs) {
    auto need = needs.begin();
    for (Attachment& color : pass.colors) {
        color.layout = color.view != ImageViewId::None ? use(*need++) : Layout::Undefined;
        if (color.resolve_view != ImageViewId::None) {
            color.resolve_layout = use(*need++);
        }
    }
    for (Attachment* aspect : {&pass.depth, &pass.stencil}) {
        if (aspect->view != ImageViewId::None) {
            aspect->layout = use(*need++);
        }
    }
    while (need != needs.end()) {
        use(*need++);
    }
}

// The reset stands before the whole pass.
void Lowering::start_query(QueryPoolId pool, std::uint32_t query) {
    commands_.insert(commands_.begin() + static_cast<std::ptrdiff_t>(anchor_++),
                     {ResetQueries{pool, query, 1}, site_});
    device_.ended_queries[pool].assign({query, query + std::uint64_t{1}});
}

// A replay that waited for a query which never ran would hang.
void Lowering::lower(const CopyQueryResults& copy) {
    const Span asked{copy.first, copy.first + std::uint64_t{copy.count}};
    std::vector<Span> runs;
    device_.ended_queries[copy.pool].for_each(asked, [&](Span run) { append_span(runs, run); });
    for (const Span run : runs) {
        CopyQueryResults part = copy;
        part.first = static_cast<std::uint32_t>(run.begin);
        part.count = static_cast<std::uint32_t>(run.size());
        part.bytes = {copy.bytes.offset + (run.begin - copy.first) * copy.stride,
                      run.size() * copy.stride};
        push(part);
    }
}

void Lowering::lower(const Call& call) {
    if (const auto* barrier = std::get_if<Barrier>(&call.op)) {
        rules_.barrier(*this, *barrier);
        return;
    }
    if (const auto* copy = std::get_if<CopyQueryResults>(&call.op)) {
        use(call.needs.front());
        lower(*copy);
        return;
    }
    Operation op = call.op;
    // A layout that the call has set already is one that the dialect demands.
    const auto fill = [&](Layout& layout, const ResourceUse& need) {
        const Layout found = use(need);
        layout = layout == Layout::Undefined ? found : layout;
    };
    std::visit(
        [&]<class T>(T& value) {
            if constexpr (std::is_same_v<T, BeginPass>) {
                lower(value, call.needs);
                in_pass_ = true;
            } else if constexpr (std::is_same_v<T, EndPass>) {
                in_pass_ = false;
            } else if constexpr (std::is_same_v<T, BeginQuery> ||
                                 std::is_same_v<T, WriteTimestamp>) {
                start_query(value.pool, value.query);
            } else if constexpr (std::is_same_v<T, ClearImage>) {
                fill(value.layout, call.needs[0]);
            } else if constexpr (requires { value.src_layout; }) {
                fill(value.src_layout, call.needs[0]);
                fill(value.dst_layout, call.needs[1]);
            } else if constexpr (requires { value.layout; }) {
                fill(value.layout, call.needs[0]);
                use(call.needs[1]);
            } else {
                for (const ResourceUse& need : call.needs) {
                    use(need);
                }
            }
        },
        op);
    push(std::move(op));
}

void Lowering::generate_mips(Resource& image) {
    touch(image);
    const Part first = image.parts.front();
    const std::optional<Layout> rest = rules_.layout_before_mips(first);
    const auto engine_barrier = [&](std::vector<Dependency> dependencies) {
        if (rest) {
            emit({std::move(dependencies), rules_.dialect(), BarrierOrigin::Engine});
        }
    };
    constexpr Scope read{Stage::Blit, Access::TransferRead};
    constexpr Scope write{Stage::Blit, Access::TransferWrite};

    std::vector<Dependency> entry;
    image.for_each_part(image.whole, [&](const Part& part, const ImageRange& range) {
        const bool source = range.first_mip == 0;
        const Layout from = rules_.layout_before_mips(part).value_or(Layout::Undefined);
        const Layout to = source ? Layout::TransferSrc : Layout::TransferDst;
        append_merged(entry, image.covered_by(
                                 transition(all_writes, source ? read : write, from, to), range));
    });
    engine_barrier(std::move(entry));

    const std::uint32_t layers = image.image.layers;
    for (std::uint32_t mip = 1; mip < image.image.mips; ++mip) {
        const ImageBlit region{
            {Aspect::Color, mip - 1, 0, layers}, {}, far_corner(image.image, mip - 1),
            {Aspect::Color, mip, 0, layers},     {}, far_corner(image.image, mip)};
        push(BlitImage{image.image.id,
                       Layout::TransferSrc,
                       image.image.id,
                       Layout::TransferDst,
                       {region},
                       Filter::Linear});
        engine_barrier(
            {image.covered_by(transition(write, read, Layout::TransferDst, Layout::TransferSrc),
                              to_range(region.dst_layers))});
    }

    // An image that was never given a layout has none to go back to.
    const Layout last =
        rest == Layout::Undefined ? Layout::TransferSrc : rest.value_or(first.layout);
    engine_barrier({image.covered_by(
        transition({Stage::Blit}, everything, Layout::TransferSrc, last), image.whole)});
    image.changes = {};
    std::fill(image.parts.begin(), image.parts.end(),
              last == first.layout ? first : Part{last, permitted_by(last)});
}

void Lowering::write_lists(const std::string& name) {
    if (!commands_.empty()) {
        const std::size_t count = commands_.size();
        CommandList list{.name = name, .commands = std::move(commands_)};
        submission_.lists.push_back(
            share_lists_ ? device_.builder().share(std::move(list))
                         : own_lists_.emplace_back(device_.builder().define(std::move(list))));
        commands_ = {};
        commands_.reserve(count);
    }
    anchor_ = 0;
}

void Lowering::add(const Recording& recording) {
    // A list ends only between passes, so it runs past its size.
    commands_.reserve(std::min(recording.steps.size(), 2 * list_commands));
    // A long command buffer seldom repeats another, so it is hashed only once it is submitted
    // again.
    share_lists_ =
        std::exchange(recording.submitted, true) || recording.steps.size() < list_commands;
    const Site* last_site = nullptr;
    for (const Step& step : recording.steps) {
        if (last_site == nullptr || *last_site != step.site) {
            site_ = device_.id_of(step.site);
            last_site = &step.site;
        }
        std::visit(Overloaded{[&](const Work& work) { lower(work, recording); },
                              [&](const Call* call) { lower(*call); },
                              [&](GenerateMips mips) { generate_mips(*mips.image); }},
                   step.what);
        if (!in_pass_) {
            close_command();
            if (commands_.size() >= list_commands) {
                write_lists(recording.name);
            }
        }
    }
    if (recording.suspends) {
        return;
    }
    // Only a pass that targets have implied is still open.
    if (std::exchange(in_pass_, false)) {
        push(EndPass{});
        close_command();
    }
    write_lists(recording.name);
}

SemaphoreId Lowering::prepare_present(Resource& image) {
    site_ = submission_.site;
    use({&image, Usage::Present, image.whole});
    close_command();
    image.acquired = false;
    const SemaphoreId semaphore = device_.define(Semaphore{.name = "present"});
    submission_.signals.push_back({semaphore});
    return semaphore;
}

void Lowering::signal_binary() {
    short_lived_.push_back(device_.define(Semaphore{.name = "drawn"}));
    submission_.signals.push_back({short_lived_.back()});
}

void Lowering::submit(const std::vector<Fence>& waits) {
    site_ = submission_.site;
    rules_.end_submission(*this);
    close_command();
    write_lists({});
    if (!prologue_.empty()) {
        emit({std::move(prologue_), rules_.dialect(), BarrierOrigin::Engine});
        write_lists({});
        std::rotate(submission_.lists.begin(), submission_.lists.end() - 1,
                    submission_.lists.end());
    }
    for (const Fence& fence : waits) {
        if (fence.value != 0) {
            submission_.waits.push_back({device_.queue(fence.queue).semaphore, fence.value});
        }
    }
    submission_.signals.push_back({queue_.semaphore, submission_.serial});
    device_.builder().write(submission_);
    queue_.last_serial = submission_.serial;
    for (const SemaphoreId semaphore : short_lived_) {
        device_.retire(object_id(semaphore));
    }
    for (const CommandListId list : own_lists_) {
        device_.builder().retire(list);
    }
    device_.end_submission();
}

} // namespace barrier::recording
