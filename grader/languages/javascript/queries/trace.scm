; Functions and steps

[
  (arrow_function body: (statement_block) @_body)
  (function_declaration body: (_) @_body)
  (function_expression body: (_) @_body)
  (generator_function_declaration body: (_) @_body)
  (method_definition body: (_) @_body)
] @function
[(program) (statement_block) (switch_case) (switch_default)] @block
[(arrow_function) (for_statement) (catch_clause)] @scope
[(class_static_block) (generator_function)] @skipped

; Nothing may stand before a directive such as "use strict". Loading a module or defining a function is no step.
(statement_block . (expression_statement . (string)) @prologue)
((expression_statement . (_) @_expression) @statement
  (#not-kind? @_expression string)
  (#not-match? @_expression "^(module\\.)?exports\\b"))
(([(lexical_declaration (variable_declarator value: (_) @_assigned)) (variable_declaration (variable_declarator value: (_) @_assigned))]) @statement
  (#parent? @statement program statement_block switch_case switch_default)
  (#not-kind? @_assigned arrow_function function_expression class)
  (#not-match? @_assigned "^require\\([^)]*\\)$"))
[(break_statement) (continue_statement) (return_statement) (throw_statement)] @jump

(if_statement condition: (parenthesized_expression (_) @test) (#not-kind? @test comment))
([
  (while_statement condition: (parenthesized_expression (_) @loop_test))
  (do_statement condition: (parenthesized_expression (_) @loop_test))
  (for_statement condition: (_) @loop_test)
]
  (#not-kind? @loop_test empty_statement comment))
(for_in_statement body: (_) @_body) @each

; Variables

((variable_declarator name: (identifier) @variable value: (_) @_assigned)
  (#not-kind? @_assigned arrow_function function_expression class))
(variable_declarator name: (identifier) @variable !value)
(formal_parameters (identifier) @variable)
(arrow_function parameter: (identifier) @variable)
(assignment_pattern left: (identifier) @variable)
(array_pattern (identifier) @variable)
(rest_pattern (identifier) @variable)
(shorthand_property_identifier_pattern) @variable
(for_in_statement left: (identifier) @variable)
(member_expression object: (this) property: (property_identifier)) @member

(identifier) @name
(call_expression function: (_) @not_name)
