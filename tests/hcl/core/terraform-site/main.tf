variable "name" {
  description = "What the site is called."
  type        = string
}

variable "create" {
  type    = bool
  default = true
}

variable "pages" {
  type    = map(object({ title = string, weight = optional(number, 1), tags = optional(list(string), []) }))
  default = {}
}

variable "token" {
  type      = string
  default   = "none"
  sensitive = true
}

variable "extra" {
  default = 0
}

resource "terraform_data" "site" {
  count = var.create ? 1 : 0
  input = var.name
}

module "page" {
  source   = "./page"
  for_each = var.pages
  path     = "/${each.key}"
  words    = concat([each.value.title], each.value.tags)
}

output "id" {
  description = "Null unless the site is created."
  value       = try(terraform_data.site[0].id, null)
}

output "ids" { value = terraform_data.site[*].id }
output "pages" { value = module.page }
output "words" { value = flatten([for page in module.page : page.words]) }
output "weights" { value = { for key, page in var.pages : key => page.weight } }
output "pair" { value = [var.name, upper(var.name)] }
output "extra" { value = var.extra }
output "class" { value = length(terraform_data.site) == 0 ? 0 : terraform_data.site[0].id }

output "login" {
  value     = { user = var.name, token = var.token }
  sensitive = true
}
