// A worker for the tests of isolation. It does what the name of its case says.
#include <cstdlib>

#include <sys/resource.h>
#include <unistd.h>

#include "format/error.h"
#include "replay/suite/isolation.h"

namespace barrier::replay {
namespace {

JobResult act_out(const Task& task) {
    const auto& plan = std::get<CasePlan>(task);
    if (plan.name == "crashes") {
        const rlimit no_core_file{};
        setrlimit(RLIMIT_CORE, &no_core_file);
        std::abort();
    }
    if (plan.name == "hangs") {
        pause();
    }
    if (plan.name == "lacks a device") {
        throw Unavailable("no device");
    }
    if (plan.name == "lacks a trace") {
        throw BadInput("no trace");
    }
    if (plan.name == "leaves") {
        std::_Exit(0);
    }
    return {.message = plan.name, .evidence = {.differences = {{.heat_map = plan.suite}}}};
}

} // namespace
} // namespace barrier::replay

int main(int /*argc*/, char** argv) {
    barrier::replay::serve_job(argv[1], barrier::replay::act_out);
}
