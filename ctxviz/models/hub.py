def fetch_model(name):
    from huggingface_hub import snapshot_download

    snapshot_download(name, allow_patterns=["*.json", "*.txt", "*.model", "model.safetensors"])
