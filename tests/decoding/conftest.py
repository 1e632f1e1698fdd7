import pytest

from nameguess.models.folder import ModelFolder
from nameguess.schema.table import Table
from tests.models.loopback import no_keys  # noqa: F401


@pytest.fixture
def orders():
    return Table.from_rows("orders", ["cust_nm", "qty", "ship_dt"], [["Wombat Ltd", "3", "2020-01-31"]])


@pytest.fixture(scope="session")
def adapter(tiny_model, tmp_path_factory):
    """A random LoRA adapter for the tiny model."""
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM

    torch.manual_seed(0)
    config = LoraConfig(r=2, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    folder = tmp_path_factory.mktemp("adapter")
    get_peft_model(AutoModelForCausalLM.from_pretrained(tiny_model), config).save_pretrained(folder)
    assert ModelFolder.open(folder).base == str(tiny_model)
    return folder
