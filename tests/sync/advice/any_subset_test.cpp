// Programs with loops, frames and shared sites: whichever changes are made, nothing breaks.
#include <random>
#include <thread>

#include "report/advice/advice_report.h"
#include "report/findings/check_report.h"
#include "sync/early_trial.h"
#include "tests/support/model/reference_model.h"
#include "tests/support/scenario/generator.h"
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

/// Source lines that run several times, on other resources each time, and not in every frame.
class LoopingProgram {
public:
    explicit LoopingProgram(std::uint32_t seed) : random_(seed), is_faulty_(seed % 4 == 0) {
        for (int index = 0; index < 4; ++index) {
            buffers_.push_back(scenario_.buffer("buffer " + std::string(1, 'a' + index)));
        }
        for (int index = 0; index < 2; ++index) {
            images_.push_back(scenario_.image("image " + std::string(1, 'a' + index), resting));
        }
        std::vector<Loop> loops(2 + below(4));
        for (Loop& loop : loops) {
            loop.rounds = 1 + below(2) * below(3);
            loop.frames = below(4) == 0 ? 1 + below(7) : 7;
            for (std::uint32_t steps = 1 + below(2); steps > 0; --steps) {
                add_step(loop.lines);
            }
            loop.submits = below(5) == 0;
        }
        const bool waits = below(3) == 0;
        for (std::uint32_t frame = 0; frame < 3; ++frame) {
            for (const Loop& loop : loops) {
                run(loop, frame);
            }
            const QueuePoint done = scenario_.submit();
            if (waits) {
                scenario_.host_wait(done);
            }
        }
        scenario_.barrier(everything, everything);
        scenario_.show(buffers_);
    }

    std::vector<Record> records() {
        std::vector<Record> records = scenario_.records();
        std::map<const Line*, CallSiteId> sites;
        auto line = ran_.begin();
        for (Record& record : records) {
            auto* list = std::get_if<CommandList>(&record);
            for (std::size_t at = 0;
                 list != nullptr && at < list->commands.size() && line != ran_.end(); ++at) {
                CallSiteId& site = list->commands[at].site;
                site = sites.try_emplace(*line++, site).first->second;
            }
        }
        return records;
    }

private:
    static constexpr Layout resting = Layout::ShaderReadOnly;
    /// Adds one command. It is given a count that goes up with each round and frame.
    using Line = std::function<void(std::uint32_t)>;
    using Choice = std::function<Part(std::uint32_t)>;

    struct Loop {
        std::vector<Line> lines;
        std::uint32_t rounds = 1;
        std::uint32_t frames = 0; ///< a bit for each
        bool submits = false;
    };

    std::uint32_t below(std::uint32_t bound) { return random_() % bound; }

    Choice choose(const std::vector<Part>& parts) {
        const std::uint32_t first = below(4);
        const std::uint32_t stride = below(2);
        return [&parts, first, stride](std::uint32_t turn) {
            return parts[(first + stride * turn) % parts.size()];
        };
    }

    Scope maybe_too_little(Scope enough) {
        constexpr Scope narrow[] = {compute_write, compute_read, transfer_write, no_scope};
        return is_faulty_ && below(5) == 0 ? narrow[below(4)] : enough;
    }

    void add_barrier(std::vector<Line>& lines, const Choice& buffer) {
        const Scope from = maybe_too_little(everything);
        const Scope to = maybe_too_little(everything);
        lines.emplace_back([=, this](std::uint32_t turn) {
            buffer ? scenario_.barrier(buffer(turn), from, to) : scenario_.barrier(from, to);
        });
    }

    void add_image_step(std::vector<Line>& lines) {
        const Choice image = choose(images_);
        const bool clears = below(2) == 0;
        const Layout layout = clears ? Layout::TransferDst : Layout::General;
        const Scope used = maybe_too_little(below(2) == 0 ? everything
                                            : clears      ? transfer_write
                                                          : compute_read | compute_write);
        lines.emplace_back([=, this](std::uint32_t turn) {
            scenario_.transition(image(turn), everything, used, resting, layout);
        });
        lines.emplace_back([=, this](std::uint32_t turn) {
            clears ? scenario_.clear(image(turn))
                   : scenario_.dispatch({updates(image(turn).in(layout))});
        });
        lines.emplace_back([=, this](std::uint32_t turn) {
            scenario_.transition(image(turn), used, everything, layout, resting);
        });
    }

    void add_step(std::vector<Line>& lines) {
        const std::uint32_t kind = below(5);
        if (kind == 0) {
            add_image_step(lines);
            return;
        }
        const Choice source = choose(buffers_);
        const Choice target = choose(buffers_);
        const Choice image = choose(images_);
        if (below(2) == 0) {
            add_barrier(lines, source);
            add_barrier(lines, target);
        } else {
            add_barrier(lines, {});
        }
        lines.emplace_back([=, this](std::uint32_t turn) {
            const Part from = source(turn);
            const Part to = target(turn);
            kind == 1 || from.buffer == to.buffer ? scenario_.fill(to, turn)
            : kind == 2                           ? scenario_.copy(from, to)
            : kind == 3                           ? scenario_.dispatch({reads(from), writes(to)})
                        : scenario_.dispatch({samples(image(turn)), updates(to)});
        });
        if (below(3) == 0) {
            add_barrier(lines, below(2) == 0 ? target : Choice());
        }
    }

    void run(const Loop& loop, std::uint32_t frame) {
        for (std::uint32_t round = 0; (loop.frames >> frame & 1) != 0 && round < loop.rounds;
             ++round) {
            for (const Line& line : loop.lines) {
                line(frame + round);
                ran_.push_back(&line);
            }
        }
        if (loop.submits) {
            scenario_.submit();
        }
    }

    std::mt19937 random_;
    bool is_faulty_;
    Scenario scenario_;
    std::vector<Part> buffers_;
    std::vector<Part> images_;
    std::vector<const Line*> ran_;
};

/// Each hazard by its kind, its resource and its two call sites.
std::set<std::string> causes(const std::vector<Record>& records, const ModelVerdict& verdict) {
    std::map<std::uint64_t, std::vector<std::string>> sites;
    TraceReader trace(records);
    while (const Record* record = trace.next()) {
        if (const auto* submission = std::get_if<Submission>(record)) {
            for_each_command(trace.objects(), *submission, [&](const Command& command) {
                sites[submission->serial].push_back(std::to_string(raw(command.site)));
            });
        }
    }
    const auto site = [&](Place place) {
        return place.serial == 0 ? "host" : sites.at(place.serial).at(place.command);
    };
    std::set<std::string> all;
    for (const ModelHazard& hazard : verdict.hazards) {
        all.insert(std::string(kind_name(hazard.kind)) + " on " + hazard.resource + " from " +
                   site(hazard.earlier) + " to " + site(hazard.later));
    }
    return all;
}

TEST(Advice, AnySubsetOfTheChangesLeavesTheModelNoNewHazard) {
    std::size_t changes = 0;
    std::uint64_t calls_saved = 0;
    for (std::uint32_t seed = 0; seed < program_count(200); ++seed) {
        const std::vector<Record> program = LoopingProgram(seed).records();
        const ModelVerdict before = judge(program);
        const Examination result = examined(program);
        std::mt19937 random(seed);
        for (int subset = 0; subset < 4; ++subset) {
            std::vector<Change> chosen = result.advice.changes;
            std::erase_if(chosen, [&](const Change&) { return subset != 0 && random() % 2 == 0; });
            const std::vector<Record> changed = applied(program, result.wrappers, chosen);
            const ModelVerdict after = judge(changed);
            ASSERT_THAT(causes(changed, after), testing::IsSubsetOf(causes(program, before)))
                << "seed " << seed << '\n'
                << listing(program) << listing(changed);
            ASSERT_TRUE(!before.hazards.empty() || after.data_flow == before.data_flow)
                << "seed " << seed << '\n'
                << listing(program) << listing(changed);
        }
        changes += result.advice.changes.size();
        for (const Change& change : result.advice.changes) {
            calls_saved += change.barrier_calls_saved;
        }
    }
    EXPECT_GT(changes, 2 * program_count(200));
    EXPECT_GT(calls_saved, 2 * program_count(200));
}

TEST(Advice, AnEarlyProofChangesNoResultAndOftenSavesThePass) {
    std::uint32_t saved = 0;
    for (std::uint32_t seed = 0; seed < program_count(200); ++seed) {
        const std::vector<Record> program = LoopingProgram(seed).records();
        int passes = 0;
        const OpenInput open = [&, own = std::this_thread::get_id()] {
            if (std::this_thread::get_id() == own) {
                ++passes;
            }
            return TraceReader(program);
        };
        const std::string plain = report::advice_json(examine({&open, 1}).advice).text();
        const int plain_passes = std::exchange(passes, 0);
        const Advice early = examine({&open, 1}, {.early_proof = 1 + seed % 32}).advice;
        ASSERT_EQ(report::advice_json(early).text(), plain) << "seed " << seed;
        saved += passes < plain_passes ? 1 : 0;
    }
    EXPECT_GT(saved, program_count(200) / 4);
}

TEST(Advice, HazardsHaveTheSameFixesWhenWasteIsLeftOut) {
    std::size_t hazards = 0;
    for (std::uint32_t seed = 0; seed < 4 * program_count(100); seed += 4) {
        const std::vector<Record> program = LoopingProgram(seed).records();
        const auto printed = [&](bool hazards_only) {
            CheckResult result =
                check([&] { return TraceReader(program); }, {.hazards_only = hazards_only});
            result.findings.waste.clear();
            hazards += result.findings.hazards.size();
            return report::check_json(report::judge(result, {}, {})).text();
        };
        ASSERT_EQ(printed(true), printed(false)) << "seed " << seed;
    }
    EXPECT_GT(hazards, program_count(100));
}

TEST(Advice, AnEarlyTrialDoesNotProveTheDeletionOfANeededBarrier) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.dispatch({writes(data)});
    frame.barrier(everything, everything);
    frame.dispatch({reads(data)});
    const std::vector<Record> program = frame.records();
    const Recorded trace{[&] { return TraceReader(program); }};
    const Examination result = examined(program);
    const std::vector<Change>& narrowing = result.advice.changes;
    std::vector<Change> deletion = narrowing;
    deletion.at(0).edits.at(0).action = EditAction::Delete;
    const auto proves = [&](const std::vector<Change>& tried, const std::vector<Change>& asked) {
        return EarlyTrial(trace.open, result.wrappers, tried).proves(trace, result.wrappers, asked);
    };
    EXPECT_TRUE(proves(narrowing, narrowing));
    EXPECT_FALSE(proves(deletion, deletion));
    EXPECT_FALSE(proves(narrowing, deletion));
}

} // namespace
} // namespace barrier::sync
