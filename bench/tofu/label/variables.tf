variable "inherited" {
  description = "The settings of an outer label. What is given here wins."
  type = object({
    parts     = optional(map(string), {})
    order     = optional(list(string), ["team", "stage", "region", "name", "role"])
    separator = optional(string, "-")
    tags      = optional(map(string), {})
    longest   = optional(number, 32)
  })
  default = {}

  validation {
    condition     = alltrue([for key in keys(var.inherited.parts) : contains(var.inherited.order, key)])
    error_message = "Each part needs a place in the order."
  }
}

variable "team" {
  type    = string
  default = null
}

variable "stage" {
  type    = string
  default = null

  validation {
    condition     = var.stage == null ? true : contains(["dev", "test", "prod"], lower(var.stage))
    error_message = "The stage is dev, test or prod."
  }
}

variable "region" {
  type    = string
  default = null
}

variable "name" {
  type = string

  validation {
    condition     = can(regex("[[:alnum:]]", var.name))
    error_message = "The name needs a letter or a digit."
  }
}

variable "roles" {
  type    = list(string)
  default = []
}

variable "separator" {
  type    = string
  default = null
}

variable "longest" {
  type    = number
  default = null

  validation {
    condition     = coalesce(var.longest, 12) >= 12
    error_message = "A shortened name needs 12 characters."
  }
}

variable "tags" {
  type    = map(string)
  default = {}
}
