; inherits: c

(for_range_loop body: (_) @_body) @each
[(namespace_definition) (field_declaration_list) (catch_clause)] @scope
[(lambda_expression) (decltype) (template_argument_list) (template_parameter_list) (static_assert_declaration)] @skipped
((_ (type_qualifier) @_qualifier) @skipped (#any-of? @_qualifier "constexpr" "consteval"))
(if_statement "constexpr" condition: (_) @skipped)
(throw_statement) @jump

(reference_declarator (identifier) @variable)
(optional_parameter_declaration declarator: (identifier) @variable)
(structured_binding_declarator (identifier) @variable)
(for_range_loop declarator: (identifier) @variable)
; The grammar takes `vector<int> items(n);` for the declaration of a function.
(compound_statement
  (declaration type: (_) @_type declarator: (function_declarator declarator: (identifier) @variable)) @statement
  (#not-kind? @_type primitive_type)
  (#not-match? @statement "^[\\w\\s]*\\bstatic\\b"))
; A constructor may leave a field with no value, so a field is shown only after the program has named it.
(field_declaration declarator: (field_identifier) @late_variable) @hoisted
(qualified_identifier (identifier) @not_name)

; These may be bound to a reference, through which they get their value.
(argument_list (_) @not_read)
(init_declarator declarator: (reference_declarator) value: (_) @not_read)
((binary_expression operator: ">>" right: [(identifier) (subscript_expression) (field_expression)] @not_read) @wrapped
  (#set! before "(fairdice_lend(), ")
  (#set! after ")"))
