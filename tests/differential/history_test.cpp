// Random histories on both engines. `COSTACK_SEED=7 test_differential [replay]` runs one, and prints each turn.

#include <cstdlib>
#include <iostream>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <costack/value/json.hpp>

#include "differential/comparison.hpp"
#include "differential/exceptions.hpp"

namespace costack::differential {
namespace {

constexpr int turns_in_a_history = 9;

void prepare(Site& site, const Turn& turn) {
  site.options.config = turn.model.config;
  site.set_faults(turn.faults);
  for (const auto& [id, contents] : turn.found) {
    site.put_object(id, contents);
  }
  for (const auto& [id, text] : site.objects()) {
    Map contents = Value(parse_json(text).value()).as_object();
    const std::string label(contents.at("label").as_string());
    contents.set("value", -1);
    if (std::ranges::count(turn.lost, label) != 0) {
      site.put_object(id, std::nullopt);
    } else if (std::ranges::count(turn.altered, label) != 0) {
      site.put_object(id, contents);
    }
  }
}

/// Nothing if Pulumi has left a state that it cannot go on from.
std::optional<Account> take(Site& site, const Turn& turn) {
  prepare(site, turn);
  Account account{.before = site.records()};
  account.seen = site.run(turn.verb, turn.model.program(), turn.options);
  account.objects = site.objects();
  try {
    account.after = site.records();
  } catch (const Error&) {
    // Continuing after an error, Pulumi may delete a provider that a skipped resource still has.
    if (site.options.pulumi && account.seen.error && turn.options.continue_on_error) {
      return std::nullopt;
    }
    throw;
  }
  return account;
}

std::string tale(const char* who, const Seen& seen) {
  return fmt::format("{} steps: {}\n{} calls: {}\n{}", who, fmt::join(seen.steps(), ", "), who,
                     fmt::join(seen.calls, ", "), seen.complaints());
}

struct Tally {
  int turns = 0;
  int alike = 0;
};

void play(unsigned seed, Tally& tally, bool aloud = false) {
  Site embedded(Engine::embedded);
  Site pulumi(Engine::pulumi);
  std::string earlier;
  int number = 0;
  for (const Turn& turn : make_history(seed, turns_in_a_history)) {
    INFO("seed " << seed << ", turn " << number << ": " << (aloud ? turn.describe() : ""));
    const Account ours = take(embedded, turn).value();
    CHECK(misdeeds(ours) == Strings{});
    const std::optional<Account> taken = take(pulumi, turn);
    if (!taken) {
      return;
    }
    const Account& theirs = *taken;
    Strings found = divergences(turn, ours, theirs);
    const std::string excuse = found.empty() ? "" : excuse_for(turn, ours, theirs);
    const std::string story =
        fmt::format("seed {}, turn {}: {}{}{}{}\n", seed, number++, turn.describe(), tale("our", ours.seen),
                    tale("Pulumi's", theirs.seen), fmt::join(found, "\n"));
    if (aloud) {
      std::cout << story << (excuse.empty() ? "" : "allowed: " + excuse + "\n") << '\n';
    }
    if (!found.empty() && excuse.empty()) {
      FAIL_CHECK("after " << earlier << story);
    }
    ++tally.turns;
    tally.alike += found.empty() ? 1 : 0;
    earlier = turn.describe();
    // Both go on from where Pulumi is, so that one difference causes no others.
    if (!found.empty() && turn.verb != Verb::preview) {
      embedded.copy_world(pulumi);
      embedded.import_state(pulumi.export_state());
    }
  }
}

void play_all(unsigned first, unsigned last) {
  Tally tally;
  for (unsigned seed = first; seed <= last; ++seed) {
    play(seed, tally);
  }
  // The exceptions must stay exceptions.
  CHECK(tally.alike * 3 >= tally.turns * 2);
}

TEST_CASE("a few histories go alike on both engines", "[histories]") { play_all(1, 2); }

TEST_CASE("many histories go alike on both engines", "[.][many]") { play_all(3, 24); }

TEST_CASE("the histories in COSTACK_SEED, which is FIRST or FIRST-LAST, go alike on both engines", "[.][replay]") {
  const char* const seeds = std::getenv("COSTACK_SEED");
  REQUIRE(seeds != nullptr);
  char* rest = nullptr;
  const unsigned long first = std::strtoul(seeds, &rest, 10);
  const unsigned long last = *rest == '-' ? std::strtoul(rest + 1, nullptr, 10) : first;
  Tally tally;
  for (unsigned long seed = first; seed <= last; ++seed) {
    play(static_cast<unsigned>(seed), tally, true);
  }
  std::cout << tally.alike << " of " << tally.turns << " turns were alike in every respect\n";
}

}  // namespace
}  // namespace costack::differential
