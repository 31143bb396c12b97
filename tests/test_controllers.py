"""Controllers work with no host, and with no Jupyter package installed."""

import subprocess
import sys

import kit
from tests.support import get_html, send_click

PROGRAM_WITHOUT_JUPYTER = """
import sys
blocked = "anywidget comm IPython ipykernel ipywidgets jupyter_core jupyter_server traitlets voila"
sys.modules |= dict.fromkeys(blocked.split())  # None makes an import raise ModuleNotFoundError

import kit
from kit.controllers.board import BoardController
from kit.controllers.course import CourseController
from kit.controllers.game import GameClient
from kit.controllers.notes import NotesController

def send_message(controller, action, value="", **fields):
    message = {"do": action, "value": value, "fields": fields, "revision": controller.revision}
    controller.handle_message(message)
    assert controller.error is None, controller.error

game = kit.Game("alternating/duel", seed=1)
board, notes = BoardController(GameClient(game)), NotesController(GameClient(game))
send_message(board, "choose", "attack:Birch")
send_message(board, "hint")
send_message(notes, "note", text="Too swingy")
course = CourseController("conflict-time")
send_message(course, "onward")
print(game.pending.who, "Too swingy" in notes.render_html(live=True), course.attempt_count)
"""


def test_controllers_handle_messages_without_jupyter():
    command = [sys.executable, "-c", PROGRAM_WITHOUT_JUPYTER]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.stdout == "Birch True 2\n", process.stderr


def test_board_displays_an_error_from_a_child_controller_until_the_game_changes():
    board = kit.Board(game := kit.Game("alternating/duel", seed=1))
    send_click(board, "choose", "dance")
    assert "tk-notice" in get_html(board)
    game.choose("attack:Birch")
    assert "tk-notice" not in get_html(board)


def test_course_listens_only_to_its_current_game():
    course = kit.Course("conflict-time")
    first_game = course.game
    send_click(course, "onward")
    assert course.controller.refresh_view not in first_game.listeners
    assert course.game.listeners.count(course.controller.refresh_view) == 1
    course.close()
    assert course.controller.refresh_view not in course.game.listeners
