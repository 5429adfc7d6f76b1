#include <algorithm>
#include <fstream>
#include <set>

#include <catch2/catch.hpp>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>

#include "tofu/methods.hpp"

namespace costack::tofu {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

struct Pool {
  explicit Pool(const char* path) {
    INFO("reading " << path << "; scripts/peers writes the protocol's descriptors");
    pb::FileDescriptorSet set;
    std::ifstream file(path, std::ios::binary);
    REQUIRE(set.ParseFromIstream(&file));
    for (const pb::FileDescriptorProto& one : set.file()) {
      files.Add(one);
    }
  }

  [[nodiscard]] const pb::MethodDescriptor& method(std::string_view path) const {
    std::string name(path.substr(1));
    std::ranges::replace(name, '/', '.');
    INFO(name);
    const pb::MethodDescriptor* found = all.FindMethodByName(name);
    REQUIRE(found != nullptr);
    return *found;
  }

  pb::SimpleDescriptorDatabase files;
  pb::DescriptorPool all{&files};
};

struct Comparison {
  void messages(const std::string& name, const pb::Descriptor* other) {
    INFO(name);
    const pb::Descriptor* own = ours.all.FindMessageTypeByName("costack.tofu.proto." + name);
    REQUIRE((own != nullptr && other != nullptr));
    fields(*own, *other);
  }

  void fields(const pb::Descriptor& own, const pb::Descriptor& other) {
    compared.insert(&own);
    for (int index = 0; index < own.field_count(); ++index) {
      const Field& field = *own.field(index);
      INFO(field.full_name() << " against " << other.full_name());
      const Field* twin = other.FindFieldByNumber(field.number());
      REQUIRE(twin != nullptr);
      CHECK(field.name() == twin->lowercase_name());
      CHECK(field.is_repeated() == twin->is_repeated());
      const bool delimited = twin->type() == Field::TYPE_STRING || twin->type() == Field::TYPE_MESSAGE;
      REQUIRE((field.type() == twin->type() || (field.type() == Field::TYPE_BYTES && delimited)));
      if (field.message_type() != nullptr) {
        fields(*field.message_type(), *twin->message_type());
      }
      for (int at = 0; field.enum_type() != nullptr && at < twin->enum_type()->value_count(); ++at) {
        const pb::EnumValueDescriptor& value = *twin->enum_type()->value(at);
        CHECK(field.enum_type()->FindValueByNumber(value.number()) == field.enum_type()->FindValueByName(value.name()));
      }
    }
  }

  Pool ours{OWN_DESCRIPTORS};
  Pool theirs{COSTACK_PEERS_DIR "/tofu.descriptors"};
  std::set<const pb::Descriptor*> compared;
};

TEST_CASE_METHOD(Comparison, "every method and message agrees with both protocols' own descriptors") {
  struct Use {
    Method method;
    const char* request;
    const char* reply;
  };
  for (const Protocol protocol : {Protocol::v5, Protocol::v6}) {
    for (const Use& use :
         std::initializer_list<Use>{{method::schema, nullptr, "SchemaReply"},
                                    {method::validate_config, "ValidateConfigRequest", "ValidateConfigReply"},
                                    {method::validate_resource, "ObjectRequest", "Verdict"},
                                    {method::validate_data, "ValidateRequest", "Verdict"},
                                    {method::validate_ephemeral, "ValidateRequest", "Verdict"},
                                    {method::configure, "ConfigureRequest", "Verdict"},
                                    {method::stop, nullptr, "StopReply"},
                                    {method::upgrade, "UpgradeRequest", "UpgradeReply"},
                                    {method::read, "ReadRequest", "ReadReply"},
                                    {method::plan, "PlanRequest", "PlanReply"},
                                    {method::apply, "ApplyRequest", "ApplyReply"},
                                    {method::import_state, "ImportRequest", "ImportReply"},
                                    {method::read_data, "DataRequest", "DataReply"},
                                    {method::call_function, "CallRequest", "CallReply"},
                                    {method::open, "ObjectRequest", "OpenReply"},
                                    {method::renew, "LeaseRequest", "RenewReply"},
                                    {method::close, "LeaseRequest", "Verdict"}}) {
      const pb::MethodDescriptor& found = theirs.method(use.method.in(protocol));
      if (use.request != nullptr) {
        messages(use.request, found.input_type());
      }
      messages(use.reply, found.output_type());
    }
    const std::string number = std::to_string(static_cast<int>(protocol));
    const auto upstream = [&](const char* name) {
      return theirs.all.FindMessageTypeByName("tfplugin" + number + name);
    };
    messages("VersionedBlock", upstream(".Schema"));
    messages("Block", upstream(".Schema.Block"));
    messages("Attribute", upstream(".Schema.Attribute"));
    messages("Attribute" + number, upstream(".Schema.Attribute"));
    messages("Signature", upstream(".Function"));
  }
  CHECK(theirs.method(method::stdio).server_streaming());
  CHECK_FALSE(theirs.method(method::health).server_streaming());
  CHECK_FALSE(theirs.method(method::shutdown).server_streaming());

  const pb::FileDescriptor& file = *ours.all.FindFileByName("tofu/proto/plugin.proto");
  for (int index = 0; index < file.message_type_count(); ++index) {
    INFO(file.message_type(index)->name());
    CHECK(compared.contains(file.message_type(index)));
  }
}

}  // namespace
}  // namespace costack::tofu
