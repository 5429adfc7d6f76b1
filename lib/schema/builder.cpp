#include "schema/builder.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include <boost/container_hash/hash.hpp>

namespace costack::schema {
namespace {

struct TypeHash {
  std::size_t operator()(const Type& type) const {
    return boost::hash_value(std::tie(type.kind, type.element, type.members, type.object, type.enumeration,
                                      type.resource, type.discriminator, type.mapping));
  }
};

template <class T>
void sort_by_token(std::vector<const T*>& items) {
  std::ranges::sort(items, {}, &T::token);
}

}  // namespace

struct Builder::Storage {
  std::unordered_set<Type, TypeHash> types;
  std::deque<Object> objects;
  std::deque<Enum> enums;
  std::deque<Resource> resources;
  std::deque<Function> functions;
};

Builder::Builder() : package_(std::make_shared<Package>()), storage_(std::make_shared<Storage>()) {
  package_->storage = storage_;
}

const Type* Builder::type(Type wanted) { return &*storage_->types.insert(std::move(wanted)).first; }

const Type* Builder::input(const Type* element) {
  return element->kind == Type::Kind::input ? element : type({.kind = Type::Kind::input, .element = element});
}

const Type* Builder::optional(const Type* element) { return type({.kind = Type::Kind::optional, .element = element}); }

Builder::Shapes Builder::add_object(const std::string& token) {
  Object& plain = storage_->objects.emplace_back(Object{.package = package_.get(), .token = token});
  Object& input = storage_->objects.emplace_back(plain);
  plain.plain_shape = input.plain_shape = &plain;
  plain.input_shape = input.input_shape = &input;
  package_->objects.push_back(&plain);
  return {&plain, &input};
}

Enum& Builder::add_enum(std::string token) {
  Enum& added = storage_->enums.emplace_back(Enum{.package = package_.get(), .token = std::move(token)});
  package_->enums.push_back(&added);
  return added;
}

Resource& Builder::add_resource(std::string token) {
  Resource& added = storage_->resources.emplace_back(Resource{.package = package_.get(), .token = std::move(token)});
  package_->resources.push_back(&added);
  return added;
}

Function& Builder::add_function(std::string token) {
  Function& added = storage_->functions.emplace_back(Function{.package = package_.get(), .token = std::move(token)});
  package_->functions.push_back(&added);
  return added;
}

Resource& Builder::add_provider() {
  Resource& added = storage_->resources.emplace_back(
      Resource{.package = package_.get(), .token = "pulumi:providers:" + package_->name, .is_provider = true});
  package_->provider = &added;
  package_->modules.emplace(added.token, "");
  return added;
}

std::shared_ptr<const Package> Builder::finish() && {
  sort_by_token(package_->objects);
  sort_by_token(package_->enums);
  sort_by_token(package_->resources);
  sort_by_token(package_->functions);
  return std::move(package_);
}

}  // namespace costack::schema
