#include "engine/site.hpp"
#include "value/base64.hpp"

namespace costack::testing {
namespace {

void tamper(const Site& site, const std::string& sql) {
  Connection(site.stack().database_file(), Connection::Access::write).execute(sql);
}

}  // namespace

TEST_CASE_METHOD(Site, "a secret is in no byte of any file, and every file is private") {
  const std::string canary = "canary-7f3a9c";
  const Value secret = Value::secret(canary);
  ResourceRecord record = thing("visible-name");
  record.inputs = {{"deep", nested(50, secret)},
                   {"key", Value::secret(Map{{canary, 1}})},
                   {"file", Value::secret(Asset::from_text(canary))},
                   {"output", Value::output({.value = canary, .secret = true})},
                   {"inside", Value::output({.value = secret})},
                   {"link", ResourceReference{.urn = urn_of("a"), .id = secret}}};
  record.opaque = canary;
  record.init_errors = {canary};
  record.replacement_trigger = secret;
  const auto inspect = [&](const std::string& holder) {
    for (const fs::path& path : fs::recursive_directory_iterator(root)) {
      CAPTURE(path);
      const bool folder = fs::is_directory(path);
      CHECK(fs::status(path).permissions() == fs::perms(folder ? 0700 : 0600));
      CHECK((folder || contents(path).find(canary) == std::string::npos));
    }
    CHECK(contents(holder).find("visible-name") != std::string::npos);
  };
  auto store = open();
  done(store->write({.put = {{1, record}}, .begin = {{.id = 2, .resource = record}}, .config = {{"app:key", secret}}}));
  inspect(stack().database_file().native() + "-wal");
  store.reset();
  inspect(stack().database_file());
  CHECK(read().entries.at(0).resource == record);

  const Snapshot keyless = read_state(stack(), std::nullopt).value();
  CHECK(keyless.entries.at(0).resource.id == record.id);
  CHECK(keyless.config.at("app:key") == Value::secret(Value::computed()));
  CHECK(refusal(open()->import(keyless)).code() == Errc::misuse);
}

TEST_CASE_METHOD(Site, "a key file is made once, and never again") {
  Store store(*rt, stack());
  const Opened opened = done(store.open({.key = key, .create = true}));
  CHECK((opened.made_stack && opened.made_key));
  CHECK_THAT(opened.notices.at(0), Contains(root / "state"));
  CHECK_THAT(opened.notices.at(1), Contains(key.key_file) && Contains("Back it up"));
  done(store.close());
  const std::string saved = contents(key.key_file).substr(0, 44);
  const auto reopen = [&] { return store.open({.key = key, .create = true}); };

  SECTION("as editors save it") {
    save(key.key_file, GENERATE(as<std::string>(), "", "\xef\xbb\xbf") + saved + GENERATE("", "\n", "\r\n\r\n"));
    CHECK(done(reopen()).notices.empty());
  }
  SECTION("missing") {
    fs::remove(key.key_file);
    CHECK_THAT(refusal(reopen()).what(), Contains(key.key_file) && Contains("backup"));
    CHECK_THROWS_WITH(open("other"), Contains("stack app/dev") && Contains("backup"));
    CHECK_FALSE(fs::exists(key.key_file));
  }
  SECTION("wrong") {
    save(key.key_file, to_base64(std::string(32, 'k')));
    CHECK_THAT(refusal(reopen()).what(), Contains("wrong key"));
    save(key.key_file, saved.substr(1));
    CHECK_THAT(refusal(reopen()).what(), Contains("not a key file"));
    CHECK_THAT(refusal(store.open({.key = {.passphrase = "guess"}})).what(), Contains("no key file was given"));
  }
  SECTION("inside the state folder") {
    key.key_file = root / "keys" / ".." / "state" / "key";
    CHECK_THROWS_WITH(open("other"), Contains("outside the state folder"));
  }
}

TEST_CASE_METHOD(Site, "a passphrase unlocks its stack, and nothing else does") {
  key.passphrase = "";
  CHECK_THROWS_WITH(open(), Contains("passphrase is empty"));
  key.passphrase = "correct horse";
  done(open()->write({.put = {{1, thing("a")}}}));
  CHECK_FALSE(fs::exists(key.key_file));

  save(root / "phrase", "\xef\xbb\xbf" + *key.passphrase + "\r\n");
  key.passphrase = read_passphrase_file(root / "phrase").value();
  CHECK(records_of(read()) == std::vector{thing("a")});
  key.passphrase = "wrong horse";
  CHECK_THROWS_WITH(open(), Contains("passphrase is wrong") && !Contains("horse"));
  key.passphrase.reset();
  CHECK_THROWS_WITH(open(), Contains("passphrase, and none was given"));
  save(root / "phrase", "\xff\xfex");
  CHECK_THAT(complaint(read_passphrase_file(root / "phrase")), Contains("UTF-16"));
}

TEST_CASE_METHOD(Site, "the keys and records of format 1 stay readable") {
  open();
  save(key.key_file, "YX5TYTVkL5JMY5LpN0jn969ezI4f2NuIAOD6izinZ7M=");
  tamper(*this,
         "UPDATE keys SET sealed = "
         "x'"
         "AB6B56CFF4C79A4A130FD3D86C3794095EFD138F8A49B6EC1F1C227981483260D5C5A62E423393B3380CB4304E22625DB3AF7B54C4FE1"
         "CF1C037A22CB44B5F94915A39E88E30BD6536DB1C63F3AC25EC447760C188D0F148F4273D93';"
         "INSERT INTO records VALUES (1, 1, NULL, x'9B323E87FC950ABD46B2B37410EDDD86', "
         "x'"
         "3D4D9856479FFBC9012875726E3A70756C756D693A6465763A3A6170703A3A746573743A696E6465783A5468696E673A3A61021074657"
         "3743A696E6465783A5468696E67030104010469642D6105010473697A6502013806020473697A6502013805746F6B656E0E283D44D825"
         "E836DCC4CCCAE334E5CD4366BBE58EB27FA839EFC942146647DE5F9C3C4623459792512E07284FAA7CD687E624AE152C74397DC109850"
         "89C87502B1715FD4C365D0C74914D45AD5CE9187E26BFBB')");
  CHECK(records_of(read()) == std::vector{thing("a")});
}

TEST_CASE("the bytes of format 1 do not change") {
  ResourceRecord record = rich_state().entries[3].resource;
  record.pending_delete = record.pending_replacement = true;
  record.delete_before_replace = true;
  const Archive::Assets files{{"a", Asset::from_text("t").with_hash("h")},
                              {"b", Asset::from_path("p")},
                              {"c", Asset::from_uri("u")},
                              {"d", Archive::from_path("p")},
                              {"e", Archive::from_uri("u").with_hash("h")}};
  record.inputs.set("kinds", Array{Archive::from_assets(files), Value::computed(),
                                   Value::output({.value = 1, .secret = true, .dependencies = {urn_of("a")}}),
                                   ResourceReference{urn_of("a"), "id", "1.0.0", "name", "a:b:C"}});
  CHECK(to_base64(fingerprint(record, {Cipher(std::string(32, 'k')), "key"})) == "u5c2fwPTDEYeX0ELBInYdA==");
}

TEST_CASE_METHOD(Site, "a newer or damaged file is refused, and never taken for a new stack") {
  done(open()->write({.put = {{1, thing("a")}}}));
  SECTION("newer") {
    tamper(*this, "PRAGMA user_version = 2");
    CHECK_THROWS_WITH(open(), Contains("format 2") && Contains("newer costack"));
    CHECK_THROWS_WITH(read(), Contains("format 2"));
  }
  SECTION("emptied or overwritten") {
    save(stack().database_file(), GENERATE(std::string(), std::string(5000, 'x')));
    CHECK_THROWS_WITH(open(), Contains("damaged"));
  }
  SECTION("one byte changed") {
    std::string bytes = contents(stack().database_file());
    bytes.at(bytes.find("id-a") + 3) = 'b';
    save(stack().database_file(), bytes);
    CHECK_THROWS_WITH(read(), Contains("checksum"));
  }
}

TEST_CASE_METHOD(Site, "stacks are named, listed and removed") {
  for (const std::string& name : Strings{"", ".", "..", "a/b", "-f", "a b", "a::b", "é", {'a', '\0'}, "\x1b[2J"}) {
    CHECK_THAT(complaint(StackLocation::make(root, "app", name)), Contains("cannot name a stack") && !Contains("\x1b"));
    CHECK_THAT(complaint(StackLocation::make(root, name, "dev")), Contains("cannot name a project"));
  }
  CHECK(StackLocation::make(root, "app", std::string(101, 'a')).has_error());
  const auto names = [&] {
    Strings found;
    const std::vector<StackLocation> stacks = list_stacks(root / "state").value();
    for (const StackLocation& location : stacks) {
      found.push_back(location.stack());
    }
    return found;
  };
  CHECK(names().empty());
  CHECK(refusal(Store(*rt, stack()).open({.key = key})).code() == Errc::not_found);
  CHECK(fs::is_empty(root));

  done(open()->write({.put = {{1, thing("a")}}}));
  open("dev.db");
  CHECK(names() == Strings{"dev", "dev.db"});
  CHECK_THAT(complaint(remove_stack(stack())), Contains("resources: 1"));
  done(open("set")->write({.config = {{"app:size", Value("1")}}}));
  CHECK_THAT(complaint(remove_stack(stack("set"), Removal::if_unused)), Contains("configuration"));
  remove_stack(stack("set")).value();
  remove_stack(stack("dev.db")).value();
  CHECK(names() == Strings{"dev"});
  remove_stack(stack(), Removal::forget_resources).value();
  CHECK(fs::is_empty(stack().database_file().parent_path()));
  CHECK(remove_stack(stack()).error().code() == Errc::not_found);
}

TEST_CASE_METHOD(Site, "the default state folder is beside the nearest project file") {
  fs::create_directories(root / "a" / "b");
  CHECK(default_state_folder(root / "a" / "b").value() == root / "a" / "b" / ".costack");
  save(root / "Pulumi.yaml", "");
  CHECK(default_state_folder(root / "a" / "b").value() == root / ".costack");
  save(root / "a" / "Pulumi.yml", "");
  CHECK(default_state_folder(root / "a" / "b").value() == root / "a" / ".costack");
}

}  // namespace costack::testing
