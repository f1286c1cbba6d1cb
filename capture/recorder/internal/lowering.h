// Turns recorded calls into the commands of one submission. The trace has one vocabulary and one
// set of rules, so whatever a dialect does unasked becomes a barrier of origin Engine here.
#pragma once

#include <map>

#include "capture/recorder/internal/encoder.h"
#include "sync/dialects/breaches.h"

namespace barrier::recording {

class Lowering;

/// What is particular to one dialect.
class Rules {
public:
    virtual ~Rules() = default;

    [[nodiscard]] virtual Contract contract() const = 0;
    [[nodiscard]] virtual Dialect dialect() const = 0;
    /// A sink to put in front of the trace's own, or null.
    virtual std::unique_ptr<RecordSink> filter(RecordSink& /*output*/) { return nullptr; }

    /// The program has made a barrier call or a texture in these words, for any later submission.
    virtual void hear(Dialect /*dialect*/) {}
    /// Completes a barrier that was recorded, emits it, and follows its effect.
    virtual void barrier(Lowering& lowering, const Barrier& barrier) = 0;
    /// Follows a use, and returns the layout that the command names for it.
    virtual Layout use(Lowering& lowering, const ResourceUse& need) = 0;
    /// Follows a command whose shaders may go through device addresses.
    virtual void follow_addresses(Lowering& /*lowering*/) {}
    /// The layout that mip generation takes a part to be in. With none, it makes no barriers.
    [[nodiscard]] virtual std::optional<Layout> layout_before_mips(const Part& part) const {
        return part.layout;
    }
    /// The layout in which the dialect sees a presented image when it is acquired again.
    [[nodiscard]] virtual Layout acquired_layout() const { return Layout::Present; }
    virtual void end_submission(Lowering& /*lowering*/) {}
};

/// Needs the device's lock from construction to submit().
class Lowering {
public:
    Lowering(Device& device, Device::QueueState& queue, std::uint64_t serial, const Site& site);

    /// The recording must be submittable.
    void add(const Recording& recording);
    /// Shows the image, and returns the semaphore that submit() will signal for that.
    SemaphoreId prepare_present(Resource& image);
    /// Signals a binary semaphore that nothing waits for.
    void signal_binary();
    void submit(const std::vector<Fence>& waits);

    // ---- For the rules ----

    [[nodiscard]] Device& device() const { return device_; }
    [[nodiscard]] QueueKind queue() const { return queue_.kind; }
    /// The resources that this submission has named so far.
    [[nodiscard]] const std::vector<Resource*>& touched() const { return touched_; }

    /// The resource that a dependency is on, now counted as named; null for a global one.
    Resource* touch(const Dependency& dependency);
    void emit(Barrier barrier);
    /// Sets the layouts, and what they permit, as the dependency leaves them.
    void follow(const Dependency& dependency);

    /// Adds to the engine's barrier before or after the current command, or its whole pass. The
    /// first takes effect at once and the second when that has ended.
    void before(const Dependency& dependency);
    void after(const Dependency& dependency);

    /// Gives the order that the dialect has no barrier for: between two passes on one target, and
    /// between two of the writes in `copies`. Counts the use as unordered.
    void order_for_free(const ResourceUse& need, Usage copies);
    /// Leaves word for the checker that the current command breaks a rule, on one part.
    void note(const sync::Breach& breach, Dialect dialect, const Resource& resource,
              const Part& part, const ImageRange& range);

    /// The tracked layout if the parts permit the use. Otherwise a layout that suits the use and
    /// that they are not in, so that the checker reports it.
    Layout settle(const ResourceUse& need);

private:
    void touch(Resource& resource);
    void acquire(Resource& image);
    Layout use(const ResourceUse& need);
    void borrow(const ResourceUse& need, Layout layout);
    void lower(const Work& work, const Recording& recording);
    void lower(const Call& call);
    void lower(BeginPass& pass, const std::vector<ResourceUse>& needs);
    void lower(const CopyQueryResults& copy);
    void start_query(QueryPoolId pool, std::uint32_t query);
    void generate_mips(Resource& image);
    BindGroupId group_id(Group& group);
    template <class T> void push(T&& op) {
        Command& command = commands_.emplace_back();
        if constexpr (std::is_same_v<std::decay_t<T>, Operation>) {
            command.op = std::forward<T>(op);
        } else {
            command.op.emplace<std::decay_t<T>>(std::forward<T>(op));
        }
        command.site = site_;
    }
    /// Puts the engine's barriers around the command or pass that has just ended.
    void close_command();
    void write_lists(const std::string& name);

    Device& device_;
    Rules& rules_;
    Device::QueueState& queue_;
    Submission submission_;
    std::vector<Resource*> touched_;
    /// Binary semaphores that no later submission names.
    std::vector<SemaphoreId> short_lived_;

    /// The barrier at the very start of the submission.
    std::vector<Dependency> prologue_;
    std::vector<Command> commands_;
    CallSiteId site_{};
    bool in_pass_ = false;
    /// Rises at each barrier and outside passes. While it stands, a use need be followed only once.
    std::uint64_t stretch_ = 0;
    /// Whether the current lists are worth comparing with earlier ones, and those that were not.
    bool share_lists_ = true;
    std::vector<CommandListId> own_lists_;
    /// Where the current command or pass starts in `commands_`.
    std::size_t anchor_ = 0;
    std::vector<Dependency> before_;
    std::vector<Dependency> after_;
    std::map<Dialect, std::vector<Dependency>> notes_;
    /// Parts as they were before borrow().
    std::vector<std::pair<Part*, Part>> borrowed_;
};

/// What a buffer's descriptor has for a layout, where the binding decides the access.
Layout binding_layout(Usage usage);

} // namespace barrier::recording
