"""One copy of each model for the whole process, within a memory budget."""

import logging
import threading
from collections import OrderedDict
from weakref import WeakValueDictionary

from ctxviz.models.acceleration.executors import PerCoreExecutor, SingleThreadExecutor
from ctxviz.models.base import Model, Precision
from ctxviz.models.device_choice import best_working_device, checked_device, import_devices
from ctxviz.models.device_setting import default_device
from ctxviz.models.locate import ModelLocation
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import task

_log = logging.getLogger(__name__)

Key = tuple[str, str]  # revision and device

_recent: OrderedDict[Key, Model] = OrderedDict()
# A model that was dropped while a job still runs on it must not be loaded a second time.
_alive: WeakValueDictionary[Key, Model] = WeakValueDictionary()
_registry_lock = threading.Lock()
_loading = threading.Lock()  # apart, so that no loaded model waits for one that is loading
_failed_on_device: dict[str, str] = {}  # a notice for each revision that has to run on the CPU


def load(location: ModelLocation, device: str | None = None) -> Model:
    """A device that is named, here or in the settings, must work. Otherwise the CPU stands in for one that fails."""
    with task(f"Loading {location.name}"):
        if location.kind == "static":
            return _load_static(location)
        if named := device or default_device():
            return _load_on(location, checked_device(named))
        best, _ = best_working_device()
        if best == "cpu" or location.revision in _failed_on_device:
            return _load_on(location, "cpu")
        try:
            return _load_on(location, best)
        except (CtxvizError, RuntimeError, TypeError) as error:
            reason = _reason(error)
        import_devices().release_memory(best)
        model = _load_on(location, "cpu")  # raises if the model was at fault, and not the device
        _log.warning("%s failed on %s (%s).", location.name, best, reason)
        _failed_on_device[location.revision] = f"{location.name} runs on the CPU, since it failed on {best} ({reason})."
        return model


def fallback_notices(location: ModelLocation, device: str | None, precision: Precision) -> list[str]:
    """Where this process has run the model otherwise than was asked, and why. It loads nothing."""
    with _registry_lock:
        models = [model for (revision, _), model in _alive.items() if revision == location.revision]
    notices = [model.plans.notices.get(precision) for model in models if hasattr(model, "plans")]
    if models and location.kind != "static" and not device and best_working_device.cache_info().currsize:
        notices += [best_working_device()[1], _failed_on_device.get(location.revision)]
    return list(dict.fromkeys(filter(None, notices)))


def _reason(error: Exception) -> str:
    """The first sentence of what lies at the root of it, without the remedy that the CPU now makes needless."""
    return import_devices().first_line(error.__cause__ or error).partition(". ")[0]


def _load_static(location: ModelLocation) -> Model:
    """Converting a large vector file takes minutes, and has a lock of its own."""
    from ctxviz.models.static import StaticVectors

    key = (location.revision, "cpu")
    return _if_loaded(key) or _register(key, StaticVectors(location))


def _load_on(location: ModelLocation, device: str) -> Model:
    key = (location.revision, device)
    if model := _if_loaded(key):
        return model
    import_devices()
    with _loading:
        return _if_loaded(key) or _register(key, _load_network(location, device))


def _if_loaded(key: Key) -> Model | None:
    with _registry_lock:
        if model := _alive.get(key):
            _recent[key] = model
            _recent.move_to_end(key)
        return model


def _register(key: Key, model: Model) -> Model:
    with _registry_lock:
        model = _recent[key] = _alive.setdefault(key, model)
    _make_room(0, key[1], spare=1)
    return model


def _load_network(location: ModelLocation, device: str) -> Model:
    import torch

    from ctxviz.models import memory

    size = memory.size_when_loaded(location)
    memory.check_fits(location.name, size)
    memory.check_fits_device(location.name, size, device)
    # The oneDNN kernels keep their own packed copies of the weights, in 32, 16 and 8 bits.
    can_pack_weights = device == "cpu" and 2.75 * size <= memory.budget()
    if device == "cpu" and not can_pack_weights:
        _log.warning(
            "%s runs on torch's slower default kernels: packed copies of its weights would pass %s.",
            location.name,
            memory.SETTING,
        )
    if memory.has_own_memory(device):
        _make_room(size, "cpu")  # the weights pass through it
    _make_room(2 * size if can_pack_weights else size, device)
    if location.kind == "elmo":
        from ctxviz.models.elmo import Elmo as Network
    else:
        from ctxviz.models.transformer import Transformer as Network  # type: ignore[assignment]
    executor = PerCoreExecutor() if device == "cpu" else SingleThreadExecutor()
    return executor.run(lambda: Network(location, torch.device(device), can_pack_weights=can_pack_weights))


def _make_room(size: int, device: str, *, spare: int = 0) -> None:
    """Of the models that share this device's memory, drop those used longest ago: all but `spare` if need be."""
    from ctxviz.models.memory import device_budget, has_own_memory

    room, dropped_from = device_budget(device), set()
    with _registry_lock:
        sharing = [key for key in _recent if key[1] == device or not any(map(has_own_memory, (key[1], device)))]
        while len(sharing) > spare and size + sum(_recent[key].memory() for key in sharing) > room:
            dropped_from.add(sharing[0][1])
            del _recent[sharing.pop(0)]
    for each in sorted(dropped_from, key="cpu".__eq__):  # a device's tensors are freed on its own thread
        import_devices().release_memory(each)
