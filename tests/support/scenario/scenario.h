// Writes a trace the way a person would tell it. The trace is valid and has real shaders, so it
// also replays, and what each command writes depends on all that it reads.
#pragma once

#include "format/io/trace_reader.h"
#include "format/trace_builder.h"
#include "sync/hazards/findings.h"
#include "tests/support/scenario/scopes.h"

namespace barrier {

/// A buffer or an image, or some of it.
struct Part {
    BufferId buffer{};
    ByteRange bytes{};
    ImageId image{};
    ImageRange range{};
    /// Undefined: each access takes the layout that is made for it.
    Layout layout{};

    [[nodiscard]] Part at(std::uint64_t offset, std::uint64_t size) const;
    [[nodiscard]] Part mip(std::uint32_t first, std::uint32_t count = 1) const;
    [[nodiscard]] Part layer(std::uint32_t first, std::uint32_t count = 1) const;
    [[nodiscard]] Part aspect(Aspect aspects) const;
    [[nodiscard]] Part in(Layout chosen) const;
};

/// One thing that a dispatch or a draw does. A shader touches every 256th byte of a buffer's part,
/// and the first texel of each mip and layer of an image's.
struct Act {
    enum class Kind {
        Read,
        Write,
        Update,
        AtomicAdd,
        Uniform,
        DynamicUniform,
        Sample,
        InputAttachment,
        ReadEither,
        Ignore,
        Vertices,
        Indices,
        Arguments
    };
    Kind kind{};
    Part part;
    Part other;
    bool in_vertex_shader = false;
};

inline Act reads(const Part& part) { return {Act::Kind::Read, part}; }
inline Act writes(const Part& part) { return {Act::Kind::Write, part}; }
inline Act updates(const Part& part) { return {Act::Kind::Update, part}; }
inline Act adds_atomically(const Part& buffer) { return {Act::Kind::AtomicAdd, buffer}; }
inline Act uniform(const Part& buffer) { return {Act::Kind::Uniform, buffer}; }
/// The descriptor starts at byte 0, and the part's offset is given when it is bound.
inline Act dynamic_uniform(const Part& buffer) { return {Act::Kind::DynamicUniform, buffer}; }
inline Act samples(const Part& image) { return {Act::Kind::Sample, image}; }
inline Act loads_input(const Part& image) { return {Act::Kind::InputAttachment, image}; }
/// Through an array of two descriptors and an index that only the device knows.
inline Act reads_either(const Part& a, const Part& b) { return {Act::Kind::ReadEither, a, b}; }
/// Bound as writable storage, and never touched.
inline Act ignores(const Part& buffer) { return {Act::Kind::Ignore, buffer}; }
inline Act vertices(const Part& buffer) { return {Act::Kind::Vertices, buffer}; }
inline Act indices(const Part& buffer) { return {Act::Kind::Indices, buffer}; }
inline Act arguments(const Part& buffer) { return {Act::Kind::Arguments, buffer}; }
/// A draw's other shader accesses are its fragment shader's.
inline Act in_vertex_shader(Act act) {
    act.in_vertex_shader = true;
    return act;
}

/// A colour or a depth attachment, by its format.
struct Target {
    Part part;
    LoadOp load = LoadOp::Clear;
    StoreOp store = StoreOp::Store;
    Part resolve;
};

Dependency dependency(Scope from, Scope to);
Dependency dependency(const Part& part, Scope from, Scope to);
Dependency dependency(const Part& image, Scope from, Scope to, Layout before, Layout after);
Dependency between_families(Dependency dependency, std::uint32_t from, std::uint32_t to);
/// -1 is outside the render pass.
Dependency between_subpasses(Dependency dependency, std::int32_t from, std::int32_t to);

struct Batch {
    std::vector<SemaphoreOp> waits;
    std::vector<SemaphoreOp> signals;
};

class Scenario {
public:
    explicit Scenario(Contract contract = Contract::Vulkan);
    Scenario(const Scenario&) = delete;
    Scenario& operator=(const Scenario&) = delete;

    /// The host fills a new buffer, and an image that starts in a layout.
    Part buffer(const std::string& name, Buffer shape = {});
    Part unwritten_buffer(const std::string& name, Buffer shape = {});
    /// An image that starts as General is also accessed as General.
    Part image(const std::string& name, Layout starts_as, Image shape = {});
    HeapId heap(std::uint64_t size);
    QueueId queue(QueueKind kind = QueueKind::Graphics, std::uint32_t family = 1);
    SemaphoreId semaphore(const std::string& name = "semaphore");
    SemaphoreId timeline(const std::string& name = "timeline");
    EventId event(const std::string& name = "event");
    QueryPoolId query_pool(QueryType type, std::uint32_t count);

    /// Commands gather until the next submit(). Each has a call site of its own.
    sync::Place add(Operation operation);
    /// The command that was added last, for what the calls below don't offer.
    template <class Op> Op& last() { return std::get<Op>(commands_.back().op); }
    template <class Object> auto define(Object object) {
        return builder_.define(std::move(object));
    }
    template <class Object> auto share(Object object) { return builder_.share(std::move(object)); }
    sync::Place dispatch(const std::vector<Act>& acts);
    sync::Place fill(const Part& buffer, std::uint32_t value = 1);
    sync::Place clear(const Part& image);
    /// Between any two of a buffer and one mip of an image.
    sync::Place copy(const Part& from, const Part& to);
    sync::Place blit(const Part& from, const Part& to);
    sync::Place resolve(const Part& from, const Part& to);

    sync::Place begin_pass(const std::vector<Target>& targets, std::int32_t subpass = -1,
                           const std::vector<Part>& inputs = {});
    /// Tests depth if the pass has any, and writes it unless its layout is read-only.
    sync::Place draw(const std::vector<Act>& acts = {});
    sync::Place end_pass();
    /// A whole pass with one draw, whose place it returns.
    sync::Place render(const std::vector<Target>& targets, const std::vector<Act>& acts = {});

    sync::Place barrier(Scope from, Scope to);
    sync::Place barrier(const Part& part, Scope from, Scope to);
    sync::Place transition(const Part& image, Scope from, Scope to, Layout before, Layout after);
    sync::Place barrier(std::vector<Dependency> dependencies,
                        BarrierOrigin origin = BarrierOrigin::Call);
    sync::Place barrier_by_region(const Dependency& dependency);
    sync::Place subpass_dependency(const Dependency& masks, std::int32_t from, std::int32_t to);
    sync::Place set_event(EventId event, const Dependency& dependency);
    sync::Place wait_event(EventId event, const Dependency& dependency);

    /// Later commands go to a new command list of the same submission.
    void next_list();
    /// Submits what has gathered, if anything, and sends later commands to `queue`.
    void switch_to(QueueId queue);
    QueuePoint submit(const Batch& batch = {});
    /// Submits the command lists of the last submission once more.
    QueuePoint submit_again();

    void host_wait(QueuePoint point);
    void wait_idle();
    void host_write(const Part& buffer);
    void host_write(const Part& buffer, const std::vector<std::uint32_t>& words);
    void host_read(const Part& buffer);
    /// Waits for all work, then marks each buffer, and each mip of each image, as an output.
    void show(const std::vector<Part>& parts);
    void record(const Record& record) { builder_.write(record); }

    /// Submits what is left and ends the trace. Later calls give the same again.
    const std::vector<Record>& records();
    TraceReader trace() { return TraceReader(records()); }

    [[nodiscard]] QueueId main_queue() const { return main_queue_; }

private:
    [[nodiscard]] const Image& shape_of(const Part& image) const { return images_.at(image.image); }
    [[nodiscard]] Extent3 extent_of(const Part& image) const;
    ImageViewId view(const Part& image, ImageViewType type = ImageViewType::Type2DArray);
    Descriptor describe(const Act& act, std::uint32_t binding);
    Bindings bind(const std::vector<Act>& acts, bool graphics);
    Attachment attach(const Target& target);
    CallSiteId next_site();

    MemorySink sink_;
    TraceBuilder builder_;
    std::unordered_map<ImageId, Image> images_;
    std::vector<QueuePoint> submitted_;
    QueueId main_queue_{};
    QueueId queue_{};
    std::vector<Command> commands_;
    std::vector<CommandListId> lists_;
    std::vector<CommandListId> last_lists_;
    sync::Place next_{1, 0};
    std::uint32_t line_ = 0;
    BeginPass pass_;
    std::uint32_t pass_samples_ = 1;
    bool finished_ = false;
};

} // namespace barrier
