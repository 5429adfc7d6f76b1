variable "path" {}
variable "words" { type = list(any) }

output "url" { value = "https://example.test${var.path}" }
output "words" { value = var.words }
