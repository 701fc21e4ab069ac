; inherits: c

(for_range_loop) @for_loop
(new_declarator) @array

; Declarations

(class_specifier name: (_) @_name) @class
(class_specifier name: (_) @_class (base_class_clause (_) @_name)) @base
(struct_specifier name: (_) @_class (base_class_clause (_) @_name)) @base
(alias_declaration name: (_) @_name type: (_) @_type) @alias
(structured_binding_declarator (identifier) @_name) @variable

; Calls

(this) @own_object
((parenthesized_expression) @own_object (#eq? @own_object "(*this)"))
((qualified_identifier) @of_library (#match? @of_library "^std\\s*::"))
(qualified_identifier) @scoped

; The grammar takes `int rest(sum(tail));` for the declaration of a function, and the call for its parameter.
((parameter_declaration
  type: [(type_identifier) (qualified_identifier) (template_type)] @_function
  declarator: [(parenthesized_declarator) (abstract_function_declarator) (abstract_parenthesized_declarator)]) @call
  (#inside? @call compound_statement))

(init_declarator value: [(qualified_identifier) (template_function)] @reference)
([(qualified_identifier) (template_function)] @reference
  (#parent? @reference
    argument_list assignment_expression cast_expression comma_expression conditional_expression
    initializer_list initializer_pair parenthesized_expression pointer_expression return_statement))

; The types of expressions

((call_expression function: (_) @_maker) @typed_value
  (#match? @_maker "^(std::)?(to_string|string)$")
  (#set! type "string"))

((call_expression
  function: (template_function name: (_) @_cast arguments: (template_argument_list (_) @_type))) @typed_value
  (#eq? @_cast "static_cast"))
