"""A lesson's working area: controls whose values live in the URL, and its models."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import streamlit as st

from gatviz.core.attention import Attention
from gatviz.datasets.setups import Setup
from gatviz.drawing.drawing_data import frame_epochs
from gatviz.lessons.text import Text
from gatviz.messages import tr
from gatviz.model.training.run import Run
from gatviz.server import shared_training
from gatviz.ui import progress, state, widgets
from gatviz.ui.component import viewer

if TYPE_CHECKING:
    import plotly.graph_objects as go

Facts = dict[str, object]


# Streamlit replays the finished element. It expires so that a lecturer's edited labels show.
@st.cache_data(ttl=120, max_entries=500, show_spinner=False)
def _shared_chart(depends_on: str, name: str, _make: Callable[[], "go.Figure"]) -> None:
    widgets.chart(_make(), "", f"lesson chart {name}", has_toolbar=False)


class LessonControls:
    """`settings` holds, as text, whatever differs from its default. Invalid text is ignored."""

    def __init__(
        self, text: Text, settings: dict[str, str], is_presenting: bool, resets: int
    ) -> None:
        self.is_revealed, self.resets = settings.get("reveal") == "1", resets
        self.text, self.settings, self.is_presenting = text, settings, is_presenting
        self.in_use: dict[str, str] = {}
        self.bar = st.container(horizontal=True, vertical_alignment="bottom")

    def _value(self, name: str, default: str, is_valid: Callable[[str], bool]) -> str:
        value = self.settings.get(name, default)
        if value == default or not is_valid(value):
            return default
        self.in_use[name] = value
        return value

    def _widget(
        self, name: str, value: Any, write: Callable[[Any], dict[str, str]]
    ) -> dict[str, Any]:
        key = f"lesson {self.text.file} {self.text.language} {name}"
        state.set_widget(key, value)
        return {
            "key": key,
            "on_change": lambda: self.settings.update(write(state.widget_value(key))),
        }

    def choice(
        self,
        name: str,
        label: str,
        titles: Mapping[Any, str],
        default: Any,
        kind: Any = None,
        **options: Any,
    ) -> Any:
        """Buttons in the control bar, or a widget of another `kind`."""
        by_text = {str(option): option for option in titles}
        value = by_text[self._value(name, str(default), by_text.__contains__)]
        bound = self._widget(name, value, lambda chosen: {name: str(chosen)})
        if kind is None:
            kind, options = self.bar.segmented_control, options | {"required": True}
        kind(
            label,
            options=list(titles),
            format_func=lambda option: str(titles[option]),
            **bound,
            **options,
        )
        return value

    def slider(self, name: str, label: str, stops: Sequence[float], default: float) -> Any:
        """Its few stops keep the number of models that a class can ask for small."""
        return self.choice(
            name, label, {stop: f"{stop:g}" for stop in stops}, default, self.bar.select_slider
        )

    def numbers(
        self,
        name: str,
        labels: Sequence[str],
        defaults: Sequence[float],
        step: float = 0.5,
        low: float = -9.0,
    ) -> list[float]:
        """Number boxes in a row. One that is emptied keeps its value."""

        def write(values: Sequence[float]) -> str:
            return ",".join(f"{value:g}" for value in values)

        def is_valid(text: str) -> bool:
            try:
                return [low <= float(part) <= 9 for part in text.split(",")] == [True] * len(
                    defaults
                )
            except ValueError:
                return False

        values = [float(part) for part in self._value(name, write(defaults), is_valid).split(",")]
        for at, label in enumerate(labels):

            def changed(new: float | None, at: int = at) -> dict[str, str]:
                return {} if new is None else {name: write([*values[:at], new, *values[at + 1 :]])}

            st.number_input(
                label,
                low,
                9.0,
                value=None,
                step=step,
                format="%g",
                width=78,
                **self._widget(f"{name} {at}", values[at], changed),
            )
        return values

    def subset(
        self, name: str, label: str, options: Sequence[str], default: Sequence[str]
    ) -> list[str]:
        text = self._value(
            name, ",".join(default), lambda text: set(text.split(",")) <= {*options, "none"}
        )
        chosen = [option for option in options if option in text.split(",")]
        bound = self._widget(name, chosen, lambda new: {name: ",".join(sorted(new)) or "none"})
        st.pills(label, options, selection_mode="multi", label_visibility="collapsed", **bound)
        return chosen

    def switch(self, name: str, label: str) -> bool:
        is_on = self._value(name, "0", "1".__eq__) == "1"
        st.toggle(label, **self._widget(name, is_on, lambda new: {name: str(int(new))}))
        return is_on

    def train(self, *setups: Setup) -> list[Run]:
        """Each model is trained once for the whole server."""
        return progress.wait_for(list(map(shared_training.quick_ticket, setups)), tr("Training"))

    def viewer(
        self,
        attention: Attention,
        view: dict[str, Any],
        height: int,
        controls: Sequence[str] = (),
        **options: Any,
    ) -> None:
        """The drawing's node, scope, table and epoch are settings too."""
        allowed: dict[str, Any] = {
            "node": attention.graph.ids,
            "scope": ("node", "graph"),
            "table": (False, True),
            "epoch": (None, *(frame_epochs(attention) if options.get("with_epochs") else ())),
        }
        defaults = {"scope": "node", "table": False, "epoch": None} | view
        shown = {}
        for name, values in allowed.items():
            by_text = {str(value): value for value in values}
            shown[name] = by_text[self._value(name, str(defaults[name]), by_text.__contains__)]

        def keep(changes: dict[str, Any]) -> None:
            for name, value in changes.items():
                self.settings[name] = str(value)
                if value == defaults[name]:
                    del self.settings[name]

        viewer(
            f"lesson {self.text.file} {self.resets}",
            attention,
            {**view, **shown, "mode": "grid"},
            list(allowed),
            keep,
            controls=list(controls),
            height=height,
            large=self.is_presenting,
            **options,
        )

    def chart(self, make: Callable[[], "go.Figure"], name: str) -> None:
        """Call it after the controls that it depends on: it is built once for the whole class."""

        def styled() -> "go.Figure":
            figure = make()
            if self.is_presenting:
                figure.update_layout(font_size=19).update_xaxes(tickfont_size=19)
                figure.update_yaxes(tickfont_size=17).update_traces(
                    textfont_size=19, selector="heatmap"
                )
            return figure

        lesson = self.text.file, self.text.language, self.is_presenting, self.is_revealed
        _shared_chart(repr((lesson, self.in_use)), name, styled)

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """The alternative to a chart."""
        with st.expander(tr("Show as a table")):
            widgets.table(header, rows)
