; Methods and steps

[(method_declaration body: (_) @_body) (constructor_declaration body: (_) @_body)] @function
(explicit_constructor_invocation) @prologue @skipped
[(block) (constructor_body) (switch_block_statement_group)] @block
[
  (class_body) (enum_body_declarations) (interface_body) (for_statement) (if_statement) (while_statement)
  (do_statement) (catch_clause) (try_with_resources_statement) (switch_rule)
] @scope

(lambda_expression) @skipped
(method_declaration !body) @skipped
; This part is written before the body and runs after it, so it says nothing of what the body may look at.
(for_statement update: (_) @skipped)

((expression_statement) @statement (#not-parent? @statement switch_rule))
(block (switch_expression (switch_block (switch_rule (expression_statement) @statement))))
((local_variable_declaration (variable_declarator value: (_))) @statement (#not-parent? @statement for_statement))
[(break_statement) (continue_statement) (return_statement) (throw_statement) (yield_statement)] @jump

; The compiler knows that `while (true)` does not end, and which branch the variable of an `instanceof` is for.
((if_statement condition: (parenthesized_expression (_) @test))
  (#not-kind? @test line_comment block_comment)
  (#not-match? @test "instanceof"))
([
  (while_statement condition: (parenthesized_expression (_) @loop_test))
  (do_statement condition: (parenthesized_expression (_) @loop_test))
  (for_statement condition: (_) @loop_test)
]
  (#not-kind? @loop_test true line_comment block_comment)
  (#not-match? @loop_test "instanceof"))
(enhanced_for_statement body: (_) @_body) @each

; Variables. The compiler refuses a look at one that may have no value.

(local_variable_declaration (variable_declarator name: (_) @late_variable !value))
((field_declaration (modifiers) @_modifiers (variable_declarator name: (_) @late_variable !value))
  (#match? @_modifiers "final"))
(variable_declarator name: (identifier) @variable)
((formal_parameter name: (identifier) @variable) (#not-eq? @variable "args"))
(enhanced_for_statement name: (identifier) @variable)
(field_declaration) @hoisted
(field_access object: (this) field: (identifier)) @member

(identifier) @name
(method_invocation name: (_) @not_name)
(field_access field: (_) @not_name)
(method_reference (identifier) @not_name)
(switch_label (identifier) @not_name)
