// all, Input, format and Dependencies.

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <unordered_map>

#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

#include <costack/async/input.hpp>

#include "harness.hpp"

namespace costack::testing {
namespace {

TEST_CASE_METHOD(Harness, "all gives a tuple of outputs and plain values, with merged marks") {
  const auto ended = run([] { return all(ready(1, from(1)), "two", ready(3.0, secret_from(2))); });
  CHECK(ended.value() == std::tuple(1, std::string("two"), 3.0));
  CHECK(ended.secret());
  CHECK(ended.dependencies().ids() == Ids{1, 2});
  const Resolution<void> nothing = run([] { return all(ready(), all(), all(std::vector{ready(), ready()})); });
  CHECK(nothing.known());
}

TEST_CASE_METHOD(Harness, "all waits for every input; the first error by position beats unknown") {
  const Promise<int> first(*rt);
  const Promise<int> last(*rt);
  const auto joined = all(unknown<int>(from(1)), first.output(), failed<int>(Error("second")), last.output());
  bool ended = false;
  joined.async_wait([&](const auto& /*end*/) { ended = true; });
  drain();
  first.reject(Error("first"));
  drain();
  CHECK_FALSE(ended);
  last.resolve(1, from(2));
  CHECK(get(joined).error().message() == "first");
  CHECK(get(joined).dependencies().ids() == Ids{1, 2});
  CHECK(unhandled() == Strings{"second"});
}

TEST_CASE_METHOD(Harness, "all keeps the order of a vector, the keys of a map, and the temporaries of a view") {
  const Promise<int> late(*rt);
  const Output<int> two = late.output();
  const auto list = all(std::vector{two, ready(1), two});
  const auto keyed = all(std::unordered_map<std::string, Output<int>>{{"b", two}, {"a", ready(1)}});
  const auto viewed =
      all(ranges::views::iota(0, 6) | ranges::views::filter([](int index) { return index % 2 == 0; }) |
          ranges::views::transform([&](int index) { return two.apply([index](int value) { return value * index; }); }));
  late.resolve(2);
  CHECK(get(list).value() == std::vector{2, 1, 2});
  CHECK(get(keyed).value() == std::map<std::string, int>{{"a", 1}, {"b", 2}});
  CHECK(get(viewed).value() == std::vector{0, 4, 8});
  CHECK(run([] { return all(std::vector<Output<int>>()); }).value().empty());
}

TEST_CASE_METHOD(Harness, "an input holds values and outputs at any depth") {
  using List = Input<std::vector<Input<std::string>>>;
  using Table = Input<std::map<std::string, List>>;
  const Promise<std::string> late(*rt);
  const Table table{{"a", List{"x", late.output()}}, {"b", ready(Strings{"y"}, from(1))}, {"c", Strings{"z"}}};
  const auto result = rt->spawn([&]() -> Output<Plain<Table>> { co_return co_await table; });
  drain();
  late.resolve("late", secret_from(2));
  CHECK(get(result).value() == std::map<std::string, Strings>{{"a", {"x", "late"}}, {"b", {"y"}}, {"c", {"z"}}});
  CHECK(get(result).secret());
  CHECK(get(result).dependencies().ids() == Ids{1, 2});
  CHECK_FALSE(run([] { return List{"x", unknown<std::string>()}.output(); }).known());
}

TEST_CASE_METHOD(Harness, "an input never rounds an integer") {
  using Sparse = std::vector<std::optional<Input<int>>>;
  const auto sparse = run([] { return Input<Sparse>(Sparse{std::nullopt, secret(2)}).output(); });
  CHECK(sparse.value() == std::vector<std::optional<int>>{std::nullopt, 2});
  CHECK(sparse.secret());
  STATIC_REQUIRE_FALSE(std::is_convertible_v<double, Input<int>>);
  STATIC_REQUIRE_FALSE(std::is_convertible_v<const char*, Input<bool>>);
  CHECK_THROWS_AS(Input<double>((1LL << 53) + 1), Error);
  CHECK_THROWS_AS(Input<unsigned>(-1), Error);
  CHECK(run([] { return Input<double>(ready(3)).output(); }).value() == 3.0);
  CHECK(run([] { return Input<int>(ready(1LL << 40)).output(); }).error().code() == Errc::type_mismatch);
}

TEST_CASE_METHOD(Harness, "format takes outputs, inputs and plain values") {
  const auto text = run([] { return format("{}:{:>4}/{}", secret("host"), 443, Input<int>(ready(1, from(5)))); });
  CHECK(text.value() == "host: 443/1");
  CHECK(text.secret());
  CHECK(text.dependencies().ids() == Ids{5});
  CHECK(run([] { return format("{{}}"); }).value() == "{}");
  CHECK_FALSE(run([] { return format("{}", unknown<int>()); }).known());
}

struct ModelledSet {
  Dependencies actual;
  std::set<DependencyId> model;
};

TEST_CASE("dependency sets agree with std::set") {
  constexpr DependencyId universe = 60;
  std::mt19937 random(GENERATE(range(0U, 30U)));
  std::vector<ModelledSet> sets(1);
  std::vector<ModelledSet> implied;  // By each id: a set made before it, so there is no cycle.
  for (DependencyId id = 0; id < universe; ++id) {
    implied.push_back(sets[random() % sets.size()]);
    sets.push_back({Dependencies(id), {id}});
    for (int merges = 0; merges < 4; ++merges) {
      ModelledSet merged = sets[sets.size() - 1 - random() % 2];
      const ModelledSet& other = sets[random() % sets.size()];
      merged.actual |= other.actual;
      merged.model.insert(other.model.begin(), other.model.end());
      sets.push_back(std::move(merged));
    }
  }
  for (const auto& [actual, model] : sets) {
    REQUIRE(actual.ids() == Ids(model.begin(), model.end()));
    REQUIRE(actual.empty() == model.empty());
    const DependencyId asked = random() % universe;
    const ModelledSet& hint = sets[random() % sets.size()];
    REQUIRE(actual.contains(asked, hint.model.contains(asked) ? hint.actual : Dependencies()) == model.contains(asked));

    const Ids kept = actual.reduced([&](DependencyId id) { return implied[id].actual; });
    REQUIRE(std::includes(model.begin(), model.end(), kept.begin(), kept.end()));
    std::set<DependencyId> covered(kept.begin(), kept.end());
    for (DependencyId id = universe; id-- != 0;) {
      if (covered.contains(id)) {
        covered.insert(implied[id].model.begin(), implied[id].model.end());
      }
    }
    REQUIRE(std::includes(covered.begin(), covered.end(), model.begin(), model.end()));
  }
}

TEST_CASE("a set that grows by one is reduced to its latest member with constant work") {
  std::vector<Dependencies> before(1);
  std::size_t questions = 0;
  for (DependencyId id = 0; id < 2000; ++id) {
    before.push_back(before.back() | Dependencies(id));
    REQUIRE(before.back().reduced([&](DependencyId member) { return ++questions, before[member]; }) == Ids{id});
  }
  CHECK(questions == 2000);
}

TEST_CASE_METHOD(Harness, "a chain gains a dependency at each of a million links") {
  constexpr DependencyId links = 1'000'000;
  const Promise<int> head(*rt);
  const Output<int> end = rt->spawn([&] {
    Output<int> tail = head.output();
    for (DependencyId id = 0; id < links; ++id) {
      tail = tail.apply([id](int value) { return ready(value + 1, from(id)); });
    }
    return tail;
  });
  head.resolve(0);
  Ids expected(links);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(get(end).value() == static_cast<int>(links));
  CHECK((get(end).dependencies().ids() == expected));
}

}  // namespace
}  // namespace costack::testing
