#include "capture/recorder/internal/encoder.h"

#include <algorithm>

#include "format/formats.h"

namespace barrier::recording {
namespace {

constexpr std::uint32_t max_bindings = 32;

[[noreturn]] void destroyed(const std::string& name, const Site& site) {
    misuse("{}, which {}:{} uses, has been destroyed", name, site.file, site.line);
}

} // namespace

Encoder::Encoder(std::shared_ptr<Device> device, std::string_view name,
                 const Device::QueueState& queue)
    : device_(std::move(device)), recording_{std::string(name), queue.id, queue.kind},
      constants_(max_constant_bytes) {
    dynamic_.stencil_front = dynamic_.stencil_back = {0xff, 0xff, 0};
}

Encoder::~Encoder() {
    if (staging_.empty()) {
        return;
    }
    const auto held = device_->lock();
    try {
        for (std::size_t index = 0; index < staging_.size() && !device_->finished(); ++index) {
            device_->destroy(staging_[index]);
        }
    } catch (const BadInput&) {
        // The file can't be written, which the next submission or finish() reports.
    }
}

void Encoder::require_graphics_queue(const char* what) const {
    if (recording_.queue_kind != QueueKind::Graphics) {
        misuse("{} needs a graphics queue", what);
    }
}

void Encoder::require_compute(const char* what) {
    leave_pass(what);
    if (recording_.queue_kind == QueueKind::Transfer) {
        misuse("{} can't run on a transfer queue", what);
    }
}

void Encoder::require_submittable() const {
    if (pass_ && !pass_->is_implied) {
        misuse("the pass that began at {}:{} has not ended", pass_->site.file, pass_->site.line);
    }
    if (!open_queries_.empty()) {
        const Site& begun = open_queries_.begin()->second;
        misuse("the query that began at {}:{} has not ended", begun.file, begun.line);
    }
    if (!labels_.empty()) {
        misuse("the label that began at {}:{} has not ended", labels_.back().file,
               labels_.back().line);
    }
    for (const auto& [resource, site] : recording_.resources) {
        if (!resource->alive) {
            destroyed(resource->name(), site);
        }
    }
    for (const auto& [id, held] : recording_.pipelines) {
        if (!held.first->alive) {
            destroyed(fmt::format("pipeline \"{}\"", held.first->name), held.second);
        }
    }
    const auto require_structure = [&](StructureId id, const Site& site) {
        if (device_->objects().find(id) == nullptr) {
            destroyed(fmt::format("acceleration structure {}", raw(id)), site);
        }
    };
    for (const auto& [id, site] : recording_.structures) {
        require_structure(id, site);
    }
    for (const auto& [group, held] : recording_.sets) {
        for (const StructureId id : group->structures) {
            require_structure(id, held.second);
        }
        for (const auto& [need, descriptor] : group->needs) {
            if (!need.resource->alive) {
                destroyed(need.resource->name(), held.second);
            }
        }
    }
}

void Encoder::use(PipelineId id, const Site& site) {
    auto known = recording_.pipelines.find(id);
    if (known == recording_.pipelines.end() || !known->second.first->alive) {
        const auto held = device_->lock();
        known = recording_.pipelines.try_emplace(id, device_->get(id), site).first;
    }
    const PipelineData* pipeline = known->second.first.get();
    groups_changed_ = groups_changed_ || pipeline_ == nullptr ||
                      pipeline_->sets != pipeline->sets ||
                      (pipeline != pipeline_ && (pipeline->registers || pipeline_->registers));
    pipeline_ = pipeline;
}

void Encoder::bind(std::uint32_t index, const ResourceSet& set) {
    const std::shared_ptr<SetData>& data = SetData::of(set, *device_);
    if (index >= max_bindings) {
        misuse("set {} is past the last, {}", index, max_bindings - 1);
    }
    sets_.resize(std::max<std::size_t>(sets_.size(), index + 1));
    if (sets_[index] != data) {
        sets_[index] = data;
        groups_changed_ = true;
    }
}

void Encoder::push_constants(Bytes bytes, std::uint32_t offset) {
    if (offset + bytes.size() > max_constant_bytes) {
        misuse("the push constants end at byte {}, and there are {}", offset + bytes.size(),
               max_constant_bytes);
    }
    std::copy(bytes.begin(), bytes.end(), constants_.begin() + offset);
    groups_changed_ = groups_changed_ || (pipeline_ != nullptr && pipeline_->registers);
}

void Encoder::bind_vertices(std::uint32_t binding, const BufferSlice& slice, const Site& site) {
    if (binding >= max_bindings) {
        misuse("vertex binding {} is past the last, {}", binding, max_bindings - 1);
    }
    Resource& buffer = hold(slice.buffer, site);
    buffer.require(BufferUsage::VertexBuffer);
    const ByteRange bytes = buffer.bytes(slice);
    mesh_.vertices.resize(std::max<std::size_t>(mesh_.vertices.size(), binding + 1));
    mesh_.vertices[binding] = &buffer;
    mesh_.shared.value.vertices.resize(mesh_.vertices.size());
    mesh_.shared.value.vertices[binding] = {slice.buffer, bytes.offset, bytes.size};
    mesh_changed_ = true;
}

void Encoder::bind_indices(const BufferSlice& slice, IndexType type, const Site& site) {
    if (type != IndexType::Uint16 && type != IndexType::Uint32) {
        misuse("indices are Uint16 or Uint32");
    }
    Resource& buffer = hold(slice.buffer, site);
    buffer.require(BufferUsage::IndexBuffer);
    const ByteRange bytes = buffer.bytes(slice);
    mesh_.indices = &buffer;
    mesh_.shared.value.indices = {slice.buffer, bytes.offset, bytes.size};
    mesh_.shared.value.index_type = type;
    mesh_changed_ = true;
}

DynamicState& Encoder::dynamic() {
    dynamic_changed_ = true;
    return dynamic_;
}

const Indirect* Encoder::add_indirect(Indirect arguments, std::uint32_t words, const Site& site) {
    const auto require_bytes = [&](BufferId id, std::uint64_t offset, std::uint64_t size) {
        const Resource& buffer = hold(id, site);
        buffer.require(BufferUsage::IndirectBuffer);
        if (buffer.bytes({id, offset, size}).offset % 4 != 0) {
            misuse("an indirect offset must be a multiple of 4");
        }
    };
    arguments.stride = arguments.stride == 0 ? words * 4 : arguments.stride;
    const std::uint64_t count = arguments.count;
    require_bytes(arguments.buffer, arguments.offset,
                  count == 0 ? 0 : (count - 1) * arguments.stride + words * 4);
    if (arguments.count_buffer != BufferId::None) {
        require_bytes(arguments.count_buffer, arguments.count_offset, 4);
    }
    return &recording_.indirects.emplace_back(arguments);
}

Mesh* Encoder::current_mesh() {
    if (std::exchange(mesh_changed_, false)) {
        recording_.meshes.push_back(mesh_);
    }
    return &recording_.meshes.back();
}

void Encoder::draw(Work work, const Site& site, PipelineKind kind) {
    if (!pass_ && !targets_ && !inherits_pass_) {
        misuse("the draw is outside a pass");
    }
    if (pipeline_ == nullptr || pipeline_->kind != kind) {
        misuse("the draw has no {} pipeline in use",
               kind == PipelineKind::Mesh ? "mesh" : "graphics");
    }
    const RenderState& state = pipeline_->state;
    if (!inherits_pass_) {
        enter_pass(*pipeline_, dynamic_, site);
    }
    for (const VertexBinding& input : state.vertex_bindings) {
        if (input.binding >= mesh_.vertices.size() || mesh_.vertices[input.binding] == nullptr) {
            misuse("pipeline \"{}\" reads vertex binding {}, where no buffer is bound",
                   pipeline_->name, input.binding);
        }
    }
    if (work.indexed) {
        if (mesh_.indices == nullptr) {
            misuse("the draw is indexed, and no index buffer is bound");
        }
        const Geometry& geometry = mesh_.shared.value;
        const std::uint64_t bound =
            geometry.indices.size / (geometry.index_type == IndexType::Uint16 ? 2 : 4);
        if (std::uint64_t{work.first} + work.size.width > bound) {
            misuse("the draw takes {} indices from {}, and {} are bound", work.size.width,
                   work.first, bound);
        }
    }
    if (work.indexed || !state.vertex_bindings.empty()) {
        work.mesh = current_mesh();
    }
    if (std::exchange(dynamic_changed_, false)) {
        recording_.dynamic_states.push_back({dynamic_});
    }
    work.dynamic = &recording_.dynamic_states.back();
    add_work(work, site);
}

void Encoder::dispatch(Work work, const Site& site) {
    require_compute("the dispatch");
    const bool rays = work.tables != nullptr;
    if (pipeline_ == nullptr ||
        pipeline_->kind != (rays ? PipelineKind::RayTracing : PipelineKind::Compute)) {
        misuse("the dispatch has no {} pipeline in use", rays ? "ray tracing" : "compute");
    }
    add_work(work, site);
}

std::shared_ptr<SetData> Encoder::set_for(std::uint32_t index) {
    if (pipeline_->registers) {
        return SetData::by_registers(*device_, *pipeline_, index, sets_, constants_);
    }
    if (index >= sets_.size() || !sets_[index]) {
        misuse("pipeline \"{}\" uses set {}, and none is bound", pipeline_->name, index);
    }
    return sets_[index];
}

void Encoder::dispatch_aside(PipelineId pipeline, const ResourceSet& set, Bytes constants,
                             Extent3 groups, const Site& site) {
    require_compute("the clear");
    const auto users = std::tuple(pipeline_, sets_, constants_);
    use(pipeline, site);
    bind(0, set);
    push_constants(constants, 0);
    dispatch({.size = groups}, site);
    std::tie(pipeline_, sets_, constants_) = users;
    groups_changed_ = true;
}

void Encoder::add_work(Work& work, const Site& site) {
    if (groups_changed_) {
        first_group_ = recording_.groups.size();
        for (std::uint32_t index = 0; index < pipeline_->sets.size(); ++index) {
            Group* group = nullptr;
            if (const SetLayout* layout = pipeline_->sets[index]) {
                const std::shared_ptr<SetData> set = set_for(index);
                group = &set->group(*layout, index);
                group->require_alive();
                recording_.sets.try_emplace(group, set, site);
            }
            recording_.groups.push_back(group);
        }
        groups_changed_ = false;
    }
    work.pipeline = pipeline_;
    work.first_group = first_group_;
    work.first_constant = recording_.constants.size();
    recording_.constants.insert(recording_.constants.end(), constants_.begin(),
                                constants_.begin() + pipeline_->constant_bytes);
    recording_.steps.push_back({site, work});
}

void Encoder::append(Call call, const Site& site) {
    recording_.steps.push_back({site, &recording_.calls.emplace_back(std::move(call))});
}

void Encoder::add_query(Call call, const Site& site) {
    validate(Command{call.op}, device_->objects());
    require_unsuspended();
    const auto* begin = std::get_if<BeginQuery>(&call.op);
    const auto* end = std::get_if<EndQuery>(&call.op);
    if (begin != nullptr && !open_queries_.try_emplace({begin->pool, begin->query}, site).second) {
        misuse("the query has begun already");
    }
    if (end != nullptr && open_queries_.erase({end->pool, end->query}) == 0) {
        misuse("the query has not begun");
    }
    // A query can't reach from inside one pass into another, and each needs a reset outside them.
    end_implied_pass();
    append(std::move(call), site);
}

void Encoder::prepare_transfer(const Call& call) {
    leave_pass("the transfer");
    validate(Command{call.op}, device_->objects());
    for (const ResourceUse& need : call.needs) {
        const bool source = any(need.usage & (Usage::CopySrc | Usage::ResolveSrc));
        if (need.resource->is_image()) {
            need.resource->require(source ? ImageUsage::TransferSrc : ImageUsage::TransferDst);
        } else {
            need.resource->require(source ? BufferUsage::TransferSrc : BufferUsage::TransferDst);
        }
    }
}

void Encoder::add_transfer(Call call, const Site& site) {
    prepare_transfer(call);
    append(std::move(call), site);
}

void Encoder::add_barrier(Barrier barrier, const Site& site) {
    for (const Dependency& dependency : barrier.dependencies) {
        if (dependency.image != ImageId::None) {
            hold(dependency.image, site);
        } else if (dependency.buffer != BufferId::None) {
            hold(dependency.buffer, site);
        }
    }
    require_unsuspended();
    end_implied_pass();
    append({std::move(barrier)}, site);
}

void Encoder::generate_mips(ImageId id, const Site& site) {
    leave_pass("mip generation");
    require_graphics_queue("mip generation");
    Resource& image = hold(id, site);
    image.require(ImageUsage::TransferSrc | ImageUsage::TransferDst);
    if (image.whole.aspects != Aspect::Color || format_info(image.image.format).compressed) {
        misuse("mips can't be generated in format {}", to_string(image.image.format));
    }
    if (image.image.mips > 1) {
        recording_.steps.push_back({site, GenerateMips{&image}});
    }
}

BufferId Encoder::stage(Bytes bytes, const Site& site) {
    const auto& buffer =
        staging_.emplace_back(device_->create(Buffer{.name = "staging",
                                                     .size = bytes.size(),
                                                     .usage = BufferUsage::TransferSrc,
                                                     .host_visible = true}));
    device_->write(*buffer, 0, bytes, site);
    return buffer->buffer.id;
}

void Encoder::begin_label(std::string_view name, const Site& site) {
    append({BeginLabel{std::string(name)}}, site);
    labels_.push_back(site);
}

void Encoder::end_label(const Site& site) {
    const bool is_in_pass = pass_ && !pass_->is_implied;
    if (labels_.size() == (is_in_pass ? pass_->labels : 0)) {
        misuse("no label has begun{}", is_in_pass ? " inside this pass" : "");
    }
    append({EndLabel{}}, site);
    labels_.pop_back();
}

} // namespace barrier::recording
