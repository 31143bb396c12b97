"""Input widgets generated from a pydantic model. They edit unvalidated data in place."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from ipywidgets import Checkbox, Dropdown, IntText, Text, Textarea, Widget
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from kit.engine.encounter import generate_unique_name
from kit.engine.model import find_match, normalize_key
from kit.hosts.notebook.playtest.containers import Collapsible, create_button, create_widget
from kit.hosts.notebook.playtest.models import (
    Data,
    create_default_data,
    ensure_container,
    get_field_title,
    is_model,
    unwrap_type,
)

MAX_SINGLE_LINE_LENGTH = 200  # a field with a larger max_length gets a Textarea


@dataclass(frozen=True)
class InputFactory:
    """Creates the input widgets for the fields of a model.

    `on_change` is called after each edit. `list_known_keys(field_name)` returns the keys to offer
    for a dict of numbers.
    """

    on_change: Callable[[], None]
    list_known_keys: Callable[[str], Sequence[str]]

    def create_inputs(
        self, model: type[BaseModel], data: Data, excluded_names: Sequence[str] = ()
    ) -> list[Widget]:
        """Return an input for each field not in `excluded_names`, with collapsible ones last."""
        inputs = [
            self.create_input(model, data, name)
            for name in model.model_fields
            if name not in excluded_names
        ]
        return sorted(inputs, key=lambda widget: isinstance(widget, Collapsible))

    def create_input(self, model: type[BaseModel], data: Data, name: str) -> Widget:
        field = model.model_fields[name]
        annotation, title = unwrap_type(field.annotation), get_field_title(model, name)
        type_arguments = [unwrap_type(argument) for argument in get_args(annotation)]
        if is_model(annotation):
            return self.create_model_section(
                title, annotation, data, name, optional=field.default is None
            )
        if get_origin(annotation) is tuple and is_model(type_arguments[0]):
            return self.create_list_section(
                title, type_arguments[0], ensure_container(data, name, list)
            )
        if get_origin(annotation) is dict and is_model(type_arguments[1]):
            return self.create_mapping_section(title, type_arguments[1], data, name)
        if get_origin(annotation) is dict:
            return self.create_number_section(title, data, name)
        if get_origin(annotation) is tuple:
            return self.create_lines_input(title, field, data, name)
        return self.create_scalar_input(title, field, data, name)

    def bind_input(
        self, widget: Widget, data: Data, name: str, parse_value: Callable[[Any], Any]
    ) -> Widget:
        """Write each edit to `data[name]`, or delete the key if `parse_value` returns None."""

        def handle_edit(_: object) -> None:
            data[name] = parse_value(widget.value)
            if data[name] is None:
                del data[name]
            self.on_change()

        widget.observe(handle_edit, "value")
        return widget

    def create_scalar_input(self, title: str, field: FieldInfo, data: Data, name: str) -> Widget:
        annotation = unwrap_type(field.annotation)
        default = None if field.is_required() else field.default
        value = data.get(name, default)
        if get_origin(annotation) is Literal:
            extra = field.json_schema_extra
            choice_labels: Any = extra.get("choices", {}) if isinstance(extra, dict) else {}
            options = [
                (choice_labels.get(choice, str(choice)), choice) for choice in get_args(annotation)
            ]
            options = [("None", None)] * (field.default is None) + options
            value = value if value in get_args(annotation) else options[0][1]
            css_classes = "tk-wide" if choice_labels else ""
            widget = create_widget(
                Dropdown, css_classes, description=title, options=options, value=value
            )
        elif annotation is bool:
            widget = create_widget(Checkbox, description=title, value=bool(value), indent=False)
        elif annotation is int and field.default is not None and isinstance(value, int):
            widget = create_widget(IntText, description=title, value=value)
        else:
            multiline = any(
                getattr(constraint, "max_length", 0) > MAX_SINGLE_LINE_LENGTH
                for constraint in field.metadata
            )
            widget = create_text_input(
                title,
                value,
                multiline=multiline,
                placeholder="" if default is None else str(default),
            )
        return self.bind_input(widget, data, name, lambda text: None if text == "" else text)

    def create_lines_input(self, title: str, field: FieldInfo, data: Data, name: str) -> Widget:
        def parse_value(text: str) -> list[str] | None:
            names = [line for line in text.splitlines() if line.strip()]
            return names or (None if field.default is None else [])

        names = data.get(name, field.default)
        value = "\n".join(map(str, names)) if isinstance(names, list | tuple) else ""
        return self.bind_input(
            create_text_input(f"{title}: one a line", value, multiline=True),
            data,
            name,
            parse_value,
        )

    def create_number_section(self, title: str, data: Data, name: str) -> Collapsible:
        def iter_children() -> Iterator[Widget]:
            numbers = ensure_container(data, name, dict)
            known_keys = [find_match(key, numbers) or key for key in self.list_known_keys(name)]
            for key in dict.fromkeys([*known_keys, *numbers]):
                widget = create_text_input(
                    key[:1].upper() + key[1:], numbers.get(key), placeholder="As usual"
                )
                yield self.bind_input(widget, numbers, key, lambda text: text.strip() or None)

        def format_heading() -> str:
            current_value = data.get(name)
            entries = (
                [f"{key} {value}" for key, value in current_value.items()]
                if isinstance(current_value, dict)
                else []
            )
            return f"{title}: {', '.join(entries)}" if entries else title

        return Collapsible(format_heading, iter_children)

    def create_model_section(
        self, title: str, model: type[BaseModel], data: Data, name: str, *, optional: bool
    ) -> Collapsible:
        def set_value(value: Data | None) -> None:
            data[name] = value
            self.rebuild_section(section)

        def iter_children() -> Iterator[Widget]:
            if optional and data.get(name) is None:
                yield create_button(f"Add a {title}", lambda: set_value(create_default_data(model)))
                return
            yield from self.create_inputs(model, ensure_container(data, name, dict))
            if optional:
                yield create_button(f"Remove the {title}", lambda: set_value(None))

        section = Collapsible(
            lambda: f"{title}: none" if optional and data.get(name) is None else title,
            iter_children,
        )
        return section

    def create_list_section(
        self, title: str, model: type[BaseModel], items: list[Any]
    ) -> Collapsible:
        """Return a section for a list of named models, such as a side's characters."""
        items[:] = [item for item in items if isinstance(item, dict)]
        just_added: list[Data] = []

        def format_item(item: Data) -> str:
            count = item.get("count", 1)
            return f"{item.get('name', 'No name')}{'' if count == 1 else f' ×{count}'}"

        def add_item() -> None:
            used_names = {normalize_key(item.get("name")) for item in items}
            just_added.append(
                create_default_data(model) | {"name": generate_unique_name("Character", used_names)}
            )
            items.append(just_added[-1])
            self.rebuild_section(section)

        def remove_item(removed_item: Data) -> None:
            items[:] = [item for item in items if item is not removed_item]
            self.rebuild_section(section)

        def create_item_section(item: Data) -> Collapsible:
            return Collapsible(
                lambda: format_item(item),
                lambda: [
                    *self.create_inputs(model, item),
                    create_button("Remove this character", lambda: remove_item(item)),
                ],
                expanded=any(item is added_item for added_item in just_added),
            )

        def iter_children() -> Iterator[Widget]:
            yield from map(create_item_section, items)
            just_added.clear()
            yield create_button(f"Add to the {title.lower()}", add_item)

        section = Collapsible(
            lambda: f"{title}: {', '.join(map(format_item, items)) or 'nobody'}", iter_children
        )
        return section

    def create_mapping_section(
        self, title: str, model: type[BaseModel], data: Data, name: str
    ) -> Collapsible:
        """Return a section for a dict of models by id, such as an encounter's custom cards."""
        just_added: list[str] = []

        def add_item(text: str) -> None:
            if key := normalize_key(text)[:80]:
                name_field = {"name": text.strip()} if "name" in model.model_fields else {}
                ensure_container(data, name, dict).setdefault(
                    key, create_default_data(model) | name_field
                )
                just_added.append(key)
                self.rebuild_section(section)

        def remove_item(key: str) -> None:
            data[name].pop(key, None)
            self.rebuild_section(section)

        def create_item_section(key: str) -> Collapsible:
            def iter_children() -> Iterator[Widget]:
                yield from self.create_inputs(model, ensure_container(data[name], key, dict))
                yield create_button(f"Remove {key}", lambda: remove_item(key))

            return Collapsible(lambda: key, iter_children, expanded=key in just_added)

        def iter_children() -> Iterator[Widget]:
            yield from map(create_item_section, list(ensure_container(data, name, dict)))
            just_added.clear()
            yield (name_input := create_text_input("Name of a new one", ""))
            yield create_button(
                "Add it",
                lambda: add_item(name_input.value or generate_unique_name("New", set(data[name]))),
            )

        def format_heading() -> str:
            current_value = data.get(name)
            return (
                f"{title}: {', '.join(current_value)}"
                if current_value and isinstance(current_value, dict)
                else title
            )

        section = Collapsible(format_heading, iter_children)
        return section

    def rebuild_section(self, section: Collapsible) -> None:
        section.rebuild_children()
        self.on_change()


def create_text_input(
    title: str, value: object, *, multiline: bool = False, placeholder: str = ""
) -> Any:
    widget_type, traits = (Textarea, {"rows": 4}) if multiline else (Text, {})
    return create_widget(
        widget_type,
        "tk-wide" if multiline else "",
        description=title,
        value="" if value is None else str(value),
        placeholder=placeholder,
        continuous_update=False,
        **traits,
    )
