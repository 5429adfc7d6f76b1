# A little of all that a state file can hold.

variable "motto" {
  default   = "a motto to keep quiet"
  sensitive = true
}

provider "random" {
  alias = "spare"
}

provider "random" {
  alias    = "by_zone"
  for_each = toset(["east", "west"])
}

resource "random_password" "root" {
  length = 20
}

resource "random_pet" "host" {
  provider = random.spare
  keepers  = { plain = "text", quiet = var.motto }

  lifecycle {
    create_before_destroy = true
  }
}

resource "random_id" "zone" {
  for_each    = { for zone in ["east", "west"] : zone => 4 }
  provider    = random.by_zone[each.key]
  byte_length = each.value
}

resource "random_integer" "many" {
  count = 20
  min   = 1
  max   = 9007199254740993

  lifecycle {
    ignore_changes = [min]
  }
}

resource "tls_private_key" "site" {
  algorithm = "ED25519"
}

resource "tls_cert_request" "site" {
  private_key_pem = tls_private_key.site.private_key_pem
  dns_names       = ["example.com", sensitive("hidden.example.com")]

  subject {
    common_name  = random_pet.host.id
    organization = var.motto
  }
}

resource "terraform_data" "facts" {
  input            = { zones = toset(keys(random_id.zone)), third = 1 / 3, list = tolist(["a"]) }
  triggers_replace = [sum(random_integer.many[*].min)]
}

module "pages" {
  source   = "./pages"
  for_each = { "index" = 1, "a \"b\"*" = 2 }
  name     = md5(each.key)
  copies   = each.value
  text     = random_pet.host.id
}

output "password" {
  value     = random_password.root.result
  sensitive = true
}

output "names" {
  value = { for key, pages in module.pages : key => pages.names }
}

output "shapes" {
  value = { set = toset([2, 1]), list = tolist(["a"]), map = tomap({ a = true }), none = tostring(null), any = null }
}

output "nothing" {
  value = null
}
