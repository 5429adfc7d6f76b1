// Random programs, options and faults, one after another on one stack, against what must hold of any of them.

#include <random>

#include "engine/cloud.hpp"
#include "engine/selector.hpp"

namespace costack::testing {
namespace {

struct Wish {
  std::string name;
  std::string alias{};
  int fixed = 0;
  int loose = 0;
  // Places of earlier wishes, or -1.
  int fixed_from = -1;
  int loose_from = -1;
  int parent = -1;
  int replace_with = -1;
  int provider_from = -1;
  int account = -1;  ///< Of a provider of its own, or -1 for the default one.
  bool delete_first = false;
};

void build(Context& ctx, const std::vector<Wish>& wishes) {
  std::vector<CustomResource> made;
  const auto id_of = [&made](int place) { return place < 0 ? Value() : Value(made[place].id()); };
  for (const Wish& wish : wishes) {
    ResourceOptions options{.delete_before_replace = wish.delete_first};
    if (!wish.alias.empty()) {
      options.aliases = {{.name = wish.alias}};
    }
    if (wish.parent >= 0) {
      options.parent = made[wish.parent];
    }
    if (wish.replace_with >= 0) {
      options.replace_with = {made[wish.replace_with]};
    }
    if (wish.account >= 0) {
      options.provider = ProviderResource(ctx, "cloud", "for-" + wish.name,
                                          {{"account", array_of(wish.account, id_of(wish.provider_from))}},
                                          {.delete_before_replace = wish.delete_first});
    }
    made.push_back(thing(ctx, wish.name,
                         {{"fixed", array_of(wish.fixed, id_of(wish.fixed_from))},
                          {"loose", array_of(wish.loose, id_of(wish.loose_from))}},
                         options));
  }
}

class History : public CloudStack {
 public:
  explicit History(unsigned seed) : random_(seed) {}

  void stumble() {
    change_wishes();
    RunOptions how{.refresh = !chance(4), .continue_on_error = chance(3), .parallel = chance(3) ? 1U : 8U};
    if (!wishes_.empty() && chance(4)) {
      how.targets = {any().name};
      how.target_dependents = chance(2);
    }
    if (!wishes_.empty() && chance(5)) {
      how.replace = {any().name};
    }
    for (int count = pick(3); count > 0; --count) {
      cloud.faults.insert(fmt::format("{} r{}{}", std::array{"create", "update", "delete"}.at(pick(3)),
                                      pick(names_ + 1), std::array{"", "", "!", "?"}.at(pick(4))));
    }
    if (!cloud.objects.empty() && how.refresh && chance(5)) {
      cloud.objects.erase(std::next(cloud.objects.begin(), pick(cloud.objects.size())));
    }
    // Any moment may be the last, so the state must load at each.
    cloud.on_call = [this](const std::string& /*call*/) { CHECK_NOTHROW(state()); };
    chance(8) ? destroy(on(), {.targets = how.targets, .target_dependents = how.target_dependents})
              : up(on(), program(), how);
    cloud.faults.clear();
    settle();
    if (chance(6)) {
      refresh();
    }
  }

  void converge() {
    const Plan plan = preview(on(), program()).value();
    deploy(program(), {.plan = plan});
    CHECK(cloud.objects.size() == wishes_.size());
    CHECK(recorded().size() == wishes_.size());
    CHECK(deploy(program()).empty());
  }

  bool chance(int one_in) { return pick(one_in) == 0; }

 private:
  int pick(std::size_t count) { return static_cast<int>(random_() % count); }
  Wish& any() { return wishes_[pick(wishes_.size())]; }
  int earlier_than(int place, int one_in) { return place > 0 && chance(one_in) ? pick(place) : -1; }
  Program program() {
    return [wishes = wishes_](Context& ctx) { build(ctx, wishes); };
  }

  void change_wishes() {
    for (int count = pick(3); count > 0 && wishes_.size() < 7; --count) {
      wishes_.push_back({.name = fmt::format("r{}", ++names_)});
    }
    if (!wishes_.empty() && chance(3)) {
      wishes_.erase(wishes_.begin() + pick(wishes_.size()));
    }
    if (wishes_.size() > 1 && chance(3)) {
      std::swap(any(), any());
    }
    for (int place = 0; std::cmp_less(place, wishes_.size()); ++place) {
      Wish& wish = wishes_[place];
      wish.fixed += chance(5) ? 1 : 0;
      wish.loose += chance(5) ? 1 : 0;
      wish.delete_first = chance(2);
      wish.account = chance(6) ? pick(3) - 1 : wish.account;
      if (chance(10)) {
        wish.alias = std::exchange(wish.name, fmt::format("r{}", ++names_));
      }
      for (const auto& [link, one_in] : {std::pair(&wish.fixed_from, 2),
                                         {&wish.loose_from, 2},
                                         {&wish.parent, 8},
                                         {&wish.replace_with, 6},
                                         {&wish.provider_from, 2}}) {
        *link = *link >= place || chance(4) ? earlier_than(place, one_in) : *link;
      }
    }
  }

  /// Each object that no record has must be that of an interrupted create.
  void settle() {
    if (!fs::exists(options().state_dir)) {
      return;
    }
    const engine::Snapshot now = state();
    std::map<std::string, Map> strays = cloud.objects;
    for (const auto& [id, record] : now.entries) {
      strays.erase(record.pending_replacement ? "" : record.id.value_or(""));
    }
    RunOptions how;
    for (const engine::Operation& operation : now.in_flight) {
      const std::string prefix = std::string(operation.resource.urn.name()) + "-";
      if (operation.kind == engine::Operation::Kind::creating) {
        const auto stray = strays.lower_bound(prefix);
        REQUIRE((stray != strays.end() && stray->first.starts_with(prefix)));
        how.settle.emplace(operation.resource.urn.str(), strays.extract(stray).key());
      }
    }
    REQUIRE(strays.empty());
    if (!how.settle.empty()) {
      static_cast<void>(refresh(how).value());
    }
  }

  std::mt19937 random_;
  std::vector<Wish> wishes_;
  int names_ = 0;
};

void live_through(unsigned first_seed, unsigned count) {
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed) {
    History history(seed);
    for (int round = 0; round < 12; ++round) {
      INFO("seed " << seed << ", round " << round);
      history.stumble();
      if (history.chance(3)) {
        history.converge();
      }
    }
    INFO("seed " << seed);
    history.converge();
    CHECK(history.destroy(history.on()).result->has_value());
    CHECK(history.cloud.objects.empty());
  }
}

TEST_CASE("no history loses an object or breaks the state, and a preview shows every deletion") { live_through(1, 25); }

TEST_CASE("nor do many more", "[slow]") { live_through(100, 600); }

TEST_CASE("a selector is a name or a URN, with stars") {
  const Urn urn = Urn::make("dev", "shop", {}, "cloud:index:Thing", "web[0]");
  for (const char* selector : {"web[0]", "w*", "*", "*[0]", "w*b*]", "urn:*::cloud:index:Thing::*", "**::web[0]"}) {
    CHECK(engine::selects(selector, urn));
  }
  for (const char* selector : {"web", "web0", "", "*shop*", "web[0]*]", "eb*", "urn:*::other::*"}) {
    CHECK_FALSE(engine::selects(selector, urn));
  }
}

}  // namespace
}  // namespace costack::testing
