// Judges executions by Direct3D 12's rules for barriers. It takes only the structures that go to
// the device and the steps' touches, and shares no table or state with the lowering.
//
// An independent judge: it repeats the lowering's tables and sync/dialects/d3d12.h on purpose.
#pragma once

#include <functional>

#include "backends/common/backend.h"

#include "backends/d3d12/barriers/execution.h"

namespace barrier::backends::d3d12 {

/// Calls `report(id, resource, problem)` for what is wrong.
using Complaint = std::function<void(const char* id, const Resource&, const std::string& problem)>;

/// The rules of one barrier model, within one call and for the states that outlive it.
class ModelRules {
public:
    virtual ~ModelRules() = default;
    virtual void begin(QueueKind queue) = 0;
    virtual void check(const BarrierCall& call) = 0;
    /// Touches with one `step` are those of one command.
    virtual void check(const Touch& touch, std::size_t step) = 0;
    virtual void end() = 0;
    virtual void forget(const Resource& resource) = 0;
};

std::unique_ptr<ModelRules> make_legacy_rules(Complaint report);
std::unique_ptr<ModelRules> make_enhanced_rules(Complaint report);

/// The indices that Direct3D gives to the subresources of a range, in all planes.
std::vector<std::uint32_t> subresources_of(const Resource& resource, const ImageRange& range);

/// Whether two unordered accesses of different steps need a barrier between them.
bool race(const Touch& earlier, const Touch& later);

class RuleChecker final : public ExecutionSink {
public:
    explicit RuleChecker(bool legacy);
    RuleChecker(const RuleChecker&) = delete;
    RuleChecker& operator=(const RuleChecker&) = delete;

    void execute(const Execution& execution) override;
    void forget(const Resource& resource) override;

    [[nodiscard]] const std::vector<ValidationMessage>& messages() const { return messages_; }

private:
    struct QueueUses {
        FenceValues reads;
        FenceValues writes;
    };

    void report(const char* id, const Resource& resource, const std::string& problem);
    void use(const Resource& resource, bool writes);

    std::unique_ptr<ModelRules> model_;
    std::vector<ValidationMessage> messages_;
    const Execution* execution_ = nullptr;
    std::function<std::string()> describe_;
    std::array<FenceValues, 3> waited_;
    std::unordered_map<const Resource*, QueueUses> uses_;
};

} // namespace barrier::backends::d3d12
