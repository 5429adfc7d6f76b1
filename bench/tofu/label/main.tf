# Names and tags by a convention. It needs no provider.

locals {
  separator = coalesce(var.separator, var.inherited.separator)
  longest   = coalesce(var.longest, var.inherited.longest)
  roles     = distinct(compact([for role in var.roles : lower(trimspace(role))]))

  given = {
    team   = var.team
    stage  = var.stage
    region = var.region
    name   = var.name
    role   = length(local.roles) > 0 ? join("", local.roles) : null
  }
  merged  = merge(var.inherited.parts, { for key, part in local.given : key => part if part != null })
  parts   = { for key, part in local.merged : key => lower(replace(part, "/[^[:alnum:]]/", "")) }
  ordered = compact([for key in var.inherited.order : lookup(local.parts, key, "")])

  full     = join(local.separator, local.ordered)
  too_long = length(local.full) > local.longest
  stem     = trimsuffix(substr(local.full, 0, local.longest - 7), local.separator)
  id       = local.too_long ? format("%s%s%s", local.stem, local.separator, substr(md5(local.full), 0, 6)) : local.full

  own_tags = { for key, part in local.parts : title(key) => part }
  tags     = merge(var.inherited.tags, local.own_tags, { Id = local.id }, var.tags)

  styles = {
    camel = join("", [for index, part in local.ordered : index == 0 ? part : title(part)])
    host  = join(".", reverse(local.ordered))
    path  = "/${join("/", local.ordered)}"
    shout = upper(join("_", local.ordered))
  }
}

output "id" {
  value = local.id
}

output "full" {
  value = local.full
}

output "parts" {
  value = local.parts
}

output "tags" {
  value = local.tags
}

output "tag_list" {
  value = flatten([for key in sort(keys(local.tags)) : [{ key = key, value = local.tags[key] }]])
}

output "styles" {
  value = local.styles
}

output "selector" {
  value = "%{for key, part in local.parts}${key}=${part};%{endfor}"
}

output "settings" {
  value = merge(var.inherited, { parts = local.parts, separator = local.separator, tags = local.tags })
}
