// The inside of a command buffer. It keeps the calls as they were made; image layouts and the
// sources of barriers depend on what ran before, and are filled in at each submission.
#pragma once

#include <deque>

#include "capture/recorder/internal/resource_set.h"

namespace barrier::recording {

/// Vertex and index buffers as they were bound at some point.
struct Mesh {
    Shared<Geometry> shared;
    /// By vertex binding; null where none is bound.
    std::vector<Resource*> vertices;
    Resource* indices = nullptr;
};

/// A draw, a dispatch or a trace of rays. There can be millions, so it owns nothing.
struct Work {
    const PipelineData* pipeline = nullptr;
    /// Where its groups and its push constants start in those of the Recording.
    std::size_t first_group = 0;
    std::size_t first_constant = 0;
    Mesh* mesh = nullptr;
    Shared<DynamicState>* dynamic = nullptr;
    bool indexed = false;
    /// Of a draw: the vertices or indices in width, and the instances in height.
    Extent3 size{};
    std::uint32_t first = 0;
    std::uint32_t first_instance = 0;
    std::int32_t vertex_offset = 0;
    const Indirect* indirect = nullptr;
    const std::vector<ShaderTable>* tables = nullptr;
};

/// Any other command. Its needs come in the order of its layout fields.
struct Call {
    Operation op;
    std::vector<ResourceUse> needs;
};

struct GenerateMips {
    Resource* image;
};

struct Step {
    Site site;
    std::variant<Work, const Call*, GenerateMips> what;
};

class Encoder;

struct Recording {
    std::string name;
    QueueId queue{};
    QueueKind queue_kind{};
    std::deque<Step> steps;
    /// Needs the device's lock.
    mutable bool submitted = false;
    /// The passes that it takes over from the last buffer of a submission, and leaves to the next.
    std::optional<BeginPass> resumes;
    std::optional<BeginPass> suspends;

    // What the steps point to.
    std::deque<Call> calls;
    std::deque<Mesh> meshes;
    std::deque<Shared<DynamicState>> dynamic_states;
    std::deque<Indirect> indirects;
    std::deque<std::vector<ShaderTable>> tables;
    std::vector<Group*> groups;
    std::vector<std::uint8_t> constants;

    // What must still be alive at submission, each with the first call that named it.
    std::unordered_map<std::shared_ptr<Resource>, Site> resources;
    std::unordered_map<PipelineId, std::pair<std::shared_ptr<PipelineData>, Site>> pipelines;
    std::unordered_map<const Group*, std::pair<std::shared_ptr<SetData>, Site>> sets;
    std::unordered_map<StructureId, Site> structures;
    /// Its steps point into these too.
    std::vector<std::shared_ptr<const Encoder>> executed;
};

/// Its functions throw BadInput without a site, and have then changed nothing that is recorded.
class Encoder {
public:
    Encoder(std::shared_ptr<Device> device, std::string_view name, const Device::QueueState& queue);
    ~Encoder();

    [[nodiscard]] Device& device() const { return *device_; }
    [[nodiscard]] const Recording& recording() const { return recording_; }

    // These take the device's lock only to meet a pipeline or a set for the first time.
    void use(PipelineId id, const Site& site);
    void bind(std::uint32_t index, const ResourceSet& set);
    void push_constants(Bytes bytes, std::uint32_t offset);
    /// The dynamic state, to be changed.
    DynamicState& dynamic();
    void draw(Work work, const Site& site, PipelineKind kind = PipelineKind::Vertices);
    /// With shader tables, it traces rays.
    void dispatch(Work work, const Site& site);
    void begin_label(std::string_view name, const Site& site);
    void end_label(const Site& site);
    void end_pass(const Site& site);
    void suspend_pass();
    void inherit_pass();
    void execute(const std::shared_ptr<const Encoder>& secondary, const Site& site);
    /// A dispatch of the Recorder's own, which leaves the user's state as it was.
    void dispatch_aside(PipelineId pipeline, const ResourceSet& set, Bytes constants,
                        Extent3 groups, const Site& site);
    /// Adds a command that needs no validation.
    void append(Call call, const Site& site);

    // These need the lock.
    template <class I> Resource& hold(I id, const Site& site) {
        return *recording_.resources.try_emplace(device_->get(id), site).first->first;
    }
    void bind_vertices(std::uint32_t binding, const BufferSlice& slice, const Site& site);
    void bind_indices(const BufferSlice& slice, IndexType type, const Site& site);
    const Indirect* add_indirect(Indirect arguments, std::uint32_t words, const Site& site);
    const std::vector<ShaderTable>* add_tables(const ShaderTables& tables, const Site& site);
    void build(BuildStructure build, const Site& site);
    void copy(const CopyStructure& copy, const Site& site);
    void begin_pass(const PassDescription& description, const Site& site);
    void resume_pass(const PassDescription& description, const Site& site);
    void set_targets(const PassDescription& description, const Site& site);
    /// A pass with no draws, in an area of its targets and on some of their aspects.
    void add_empty_pass(const PassDescription& description, Rect area, Aspect aspects,
                        const Site& site);
    void add_query(Call call, const Site& site);
    void prepare_transfer(const Call& call);
    void add_transfer(Call call, const Site& site);
    void add_barrier(Barrier barrier, const Site& site);
    void generate_mips(ImageId id, const Site& site);
    /// A buffer with these bytes that lives as long as the command buffer.
    BufferId stage(Bytes bytes, const Site& site);

    /// Ends a pass that only set_targets has implied, and throws inside any other.
    void leave_pass(const char* what);
    [[nodiscard]] bool inherits_pass() const { return inherits_pass_; }
    [[nodiscard]] bool is_in_implied_pass() const { return pass_ && pass_->is_implied; }
    void require_graphics_queue(const char* what) const;
    /// Throws BadInput unless the commands can be submitted now.
    void require_submittable() const;

private:
    struct OpenPass {
        Site site;
        std::uint32_t samples;
        /// The labels that were open once it had begun, and whether the last is its own.
        std::size_t labels;
        bool named;
        const Call* begin;
        bool is_implied = false;
    };

    /// Begins the pass that set_targets implies, unless one is open.
    void enter_pass(const PipelineData& pipeline, const DynamicState& dynamic, const Site& site);
    void end_implied_pass();
    void open_pass(const Call& begin, std::uint32_t samples, bool named, const Site& site);
    void require_labels_of_pass() const;
    void require_unsuspended() const;
    std::shared_ptr<SetData> set_for(std::uint32_t index);

    void add_work(Work& work, const Site& site);
    Mesh* current_mesh();
    void require_compute(const char* what);
    /// Also holds its buffer.
    ResourceUse hold_structure(StructureId id, Usage usage, const Site& site);

    std::shared_ptr<Device> device_;
    Recording recording_;
    std::vector<std::shared_ptr<Resource>> staging_;

    const PipelineData* pipeline_ = nullptr;
    std::vector<std::shared_ptr<SetData>> sets_;
    std::vector<std::uint8_t> constants_;
    Mesh mesh_;
    DynamicState dynamic_;
    bool groups_changed_ = true;
    bool mesh_changed_ = true;
    bool dynamic_changed_ = true;
    std::size_t first_group_ = 0;
    std::optional<OpenPass> pass_;
    /// What set_targets was last given.
    std::optional<OpenPass> targets_;
    bool inherits_pass_ = false;
    std::vector<Site> labels_;
    std::map<std::pair<QueryPoolId, std::uint32_t>, Site> open_queries_;
};

} // namespace barrier::recording
